hats_script_tests(pipeline)
hats_fuzz_target(case SEEDS seeds SOURCES fuzz_case.c LINK hats_case)
hats_test_plugin(sdk-echo SOURCES echo.c)
