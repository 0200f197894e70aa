hats_script_tests(replay)
