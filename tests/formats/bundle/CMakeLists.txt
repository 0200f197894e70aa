hats_unit_test(changing_file SOURCES test_changing_file.c LINK hats_bundle)
hats_fuzz_target(bundle SEEDS seeds SOURCES fuzz_bundle.c LINK hats_bundle)
