hats_library(note
  SOURCES checkpoint.c ed25519.c key.c note.c request.c signature.c
  LINK hats_crypto hats_merkle)
