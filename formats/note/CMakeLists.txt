hats_library(note SOURCES checkpoint.c ed25519.c key.c note.c signature.c LINK hats_crypto)
