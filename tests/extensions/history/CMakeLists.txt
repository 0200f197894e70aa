hats_script_tests(history)
