hats_script_tests(install)
