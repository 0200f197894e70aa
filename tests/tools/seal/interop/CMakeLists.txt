hats_script_tests(interop)
