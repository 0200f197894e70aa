add_library(journal_workload STATIC workload.c)
target_link_libraries(journal_workload PUBLIC hats_journal hats_test_harness)

hats_unit_test(journal_invariant SOURCES test_invariant.c LINK journal_workload)
hats_unit_test(journal_damage SOURCES test_damage.c LINK journal_workload)
hats_unit_test(journal_encoding SOURCES test_encoding.c LINK journal_workload)
hats_fuzz_target(journal SEEDS data/seeds SOURCES fuzz_journal.c LINK hats_journal)
hats_test_plugin(journal_reads_file SOURCES reads_file.c)
hats_script_tests(journal)
