hats_script_tests(keyring)
