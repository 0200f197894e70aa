hats_fuzz_target(settings SEEDS seeds SOURCES fuzz_settings.c LINK hats_trust)
hats_unit_test(trust_file SOURCES test_trust_file.c LINK hats_trust)
