hats_library(merkle SOURCES lift.c mmr.c pair.c range.c smt.c smt_proof.c trie.c LINK hats_crypto)
