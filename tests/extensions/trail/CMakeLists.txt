hats_script_tests(trail)
