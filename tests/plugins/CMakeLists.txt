hats_script_tests(core)
