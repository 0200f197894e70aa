hats_needs(RECORD)

hats_program(writer_driver test SOURCES driver.c machine.c LINK hats_writer)
foreach(call clock_gettime fdatasync fsync ftruncate64 linkat pwrite64 rename write)
  target_link_options(writer_driver PRIVATE LINKER:--wrap=${call})
endforeach()

hats_fuzz_target(recorder_state SEEDS seeds SOURCES fuzz_state.c LINK hats_writer)
hats_script_tests(writer)
