hats_script_tests(cli)
