hats_script_tests(trust)
