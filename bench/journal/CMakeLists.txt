hats_needs(JOURNAL)
hats_program(bench_journal bench SOURCES bench_journal.c LINK hats_journal)
