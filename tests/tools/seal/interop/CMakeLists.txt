hats_needs(SEAL)
hats_script_tests(interop)
