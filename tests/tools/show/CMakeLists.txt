hats_script_tests(show)
