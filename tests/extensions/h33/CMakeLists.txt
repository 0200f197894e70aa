hats_needs(H33)
hats_program(h33_signer test SOURCES signer.c LINK hats_fips_signer)
hats_script_tests(h33)
hats_fuzz_target(h33 SEEDS seeds SOURCES fuzz_h33.c LINK hats_h33)
