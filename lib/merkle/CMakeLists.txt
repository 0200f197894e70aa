hats_library(merkle SOURCES mmr.c pair.c smt.c smt_proof.c trie.c LINK hats_crypto)
