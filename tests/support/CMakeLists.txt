add_library(hats_test_harness STATIC harness.c)
target_include_directories(hats_test_harness PUBLIC .)
target_link_libraries(hats_test_harness PUBLIC hats_base PkgConfig::CUNIT)
target_compile_definitions(hats_test_harness PRIVATE HATS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(hats_fuzz_seed_runner STATIC fuzz_seed_runner.c)
target_link_libraries(hats_fuzz_seed_runner PUBLIC hats_base)

hats_program(test_signer test SOURCES signer.c LINK hats_keys hats_trail)
