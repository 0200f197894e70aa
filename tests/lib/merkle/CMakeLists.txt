hats_unit_test(merkle_mmr SOURCES test_mmr.c LINK hats_merkle)
hats_unit_test(merkle_smt SOURCES test_smt.c LINK hats_merkle)
hats_unit_test(merkle_trie SOURCES test_trie.c LINK hats_merkle)
hats_unit_test(merkle_range SOURCES test_range.c LINK hats_merkle)
