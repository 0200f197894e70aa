hats_script_tests(abi)
