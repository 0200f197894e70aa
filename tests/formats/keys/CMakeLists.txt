hats_unit_test(keys SOURCES test_keys.c LINK hats_keys)
hats_fuzz_target(secret_key SEEDS seeds SOURCES fuzz_secret_key.c LINK hats_keys)
