hats_script_tests(batch)
