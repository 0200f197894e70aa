hats_needs(WITNESS)
hats_script_tests(witness)
