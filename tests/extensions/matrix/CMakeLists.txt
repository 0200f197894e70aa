hats_needs(MATRIX)
hats_script_tests(matrix)
hats_unit_test(matrix_mtx_vectors SOURCES test_mtx_vectors.c
  LINK hats_matrix_stages PkgConfig::JANSSON)
hats_fuzz_target(matrix SEEDS seeds SOURCES fuzz_matrix.c LINK hats_matrix_stages)
if(HATS_BUILD_BENCH)
  hats_register_test(matrix_bench
    "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/bench/matrix/run.py" --quick)
endif()

# It needs the allocator of tests/memory, and that needs _dl_find_object to tell who is calling.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h HATS_HAS_DL_FIND_OBJECT)
if(HATS_HAS_DL_FIND_OBJECT AND NOT HATS_SANITIZE)
  hats_register_test(matrix_out_of_memory
    "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/out_of_memory.py")
endif()
