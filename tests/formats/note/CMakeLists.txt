hats_unit_test(note SOURCES test_note.c LINK hats_note PkgConfig::JANSSON)
hats_fuzz_target(note SEEDS seeds SOURCES fuzz_note.c LINK hats_note)
