hats_needs(SEAL)
hats_unit_test(producer_library SOURCES test_library.c LINK hats_producer)
target_link_options(test_producer_library PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup)

hats_module(failing_disk failing_disk test SOURCES failing_disk.c LINK ${CMAKE_DL_LIBS})
target_compile_options(failing_disk PRIVATE -fno-sanitize=all)
hats_script_tests(producer)
