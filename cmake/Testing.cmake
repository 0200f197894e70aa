# The kinds of test. A test that exits 77 shows as skipped; with CI set, skipping is a failure,
# unless it is for a feature that is not built. tests/costs.txt says which tests are exhaustive.
pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

get_property(features GLOBAL PROPERTY HATS_FEATURES)
list(JOIN features "," features)

set(HATS_TEST_ENVIRONMENT
    "HATS_FEATURES=${features}"
    "HATS_SOURCE=${PROJECT_SOURCE_DIR}"
    "HATS_BUILD=${PROJECT_BINARY_DIR}"
    "HATS_SANITIZE=${HATS_SANITIZE}"
    "HATS_OPENSSL_HAS_PQ=${HATS_OPENSSL_HAS_PQ}"
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support"
    "PYTHONDONTWRITEBYTECODE=1")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/costs.txt")
file(STRINGS "${PROJECT_SOURCE_DIR}/tests/costs.txt" HATS_TEST_COSTS REGEX "^[a-z]")

function(hats_register_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 1200 ENVIRONMENT "${HATS_TEST_ENVIRONMENT}")
  if(";${HATS_TEST_COSTS};" MATCHES ";${name} ([0-9]+) ?(exhaustive)?;")
    set_tests_properties(${name} PROPERTIES COST ${CMAKE_MATCH_1} LABELS "${CMAKE_MATCH_2}")
  endif()
endfunction()

# hats_unit_test(NAME SOURCES ... [LINK ...]): a CUnit program; see tests/support/harness.h.
function(hats_unit_test name)
  hats_program(test_${name} test ${ARGN})
  target_link_libraries(test_${name} PRIVATE hats_test_harness)
  hats_register_test(${name} test_${name})
endfunction()

# hats_script_tests(PREFIX): every test_NAME.py of the current directory, as the test PREFIX_NAME.
# Its methods that are marked @exhaustive make a second test, PREFIX_NAME_exhaustive.
# They drive the built programs as a user would; see tests/support/hatstest.py.
function(hats_script_tests prefix)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" name "${script}")
    set(test ${prefix}_${name})
    hats_register_test(${test} "${Python3_EXECUTABLE}" "${script}")
    file(STRINGS "${script}" marks REGEX "^ +@(hatstest\\.)?exhaustive$")
    if(marks)
      hats_register_test(${test}_exhaustive "${Python3_EXECUTABLE}" "${script}")
      set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT HATS_TEST_PART=quick)
      set_property(TEST ${test}_exhaustive APPEND PROPERTY ENVIRONMENT HATS_TEST_PART=exhaustive)
      set_property(TEST ${test}_exhaustive PROPERTY LABELS exhaustive)
    endif()
  endforeach()
endfunction()

# hats_test_plugin(NAME SOURCES ... [LINK ...]): a stranger's stage, test/plugins/NAME.so.
function(hats_test_plugin name)
  hats_module(test_plugin_${name} ${name} test/plugins ${ARGN})
  target_link_libraries(test_plugin_${name} PRIVATE hats_sdk)
endfunction()

# hats_fuzz_target(NAME SEEDS DIR SOURCES ... [LINK ...]): fuzz/fuzz_NAME, from a source that defines
# LLVMFuzzerTestOneInput (tests/support/fuzz.h). Without HATS_FUZZ it is a test that runs the seeds.
function(hats_fuzz_target name)
  cmake_parse_arguments(ARG "" "SEEDS" "SOURCES;LINK" ${ARGN})
  get_filename_component(seeds "${ARG_SEEDS}" ABSOLUTE)
  hats_program(fuzz_${name} fuzz SOURCES ${ARG_SOURCES} LINK ${ARG_LINK})
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests/support")
  file(WRITE "${PROJECT_BINARY_DIR}/fuzz/fuzz_${name}.seeds" "${seeds}\n")
  if(HATS_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE hats_fuzz_seed_runner)
    hats_register_test(fuzz_${name} fuzz_${name} "${seeds}")
  endif()
endfunction()
