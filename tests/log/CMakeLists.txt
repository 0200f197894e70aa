hats_unit_test(log_reader SOURCES test_reader.c LINK hats_log)
hats_unit_test(log_derive SOURCES test_derive.c LINK hats_log)
hats_unit_test(log_diff SOURCES test_diff.c LINK hats_log)
hats_fuzz_target(log SEEDS seeds SOURCES fuzz_log.c LINK hats_log)
