hats_script_tests(reports)
hats_fuzz_target(saved SEEDS seeds SOURCES fuzz_saved.c LINK hats_report hats_batch)

hats_needs(JUNIT)
hats_unit_test(junit_writer SOURCES test_junit_writer.c LINK hats_report_junit)
