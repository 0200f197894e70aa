hats_script_tests(limits)
