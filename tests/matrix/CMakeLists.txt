hats_script_tests(matrix)
hats_fuzz_target(matrix SEEDS seeds SOURCES fuzz_matrix.c LINK hats_matrix_stages)
if(HATS_BUILD_BENCH)
  hats_register_test(matrix_bench
    "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/bench/matrix/run.py" --quick)
endif()
