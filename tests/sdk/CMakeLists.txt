hats_script_tests(sdk)
