hats_script_tests(payload)
