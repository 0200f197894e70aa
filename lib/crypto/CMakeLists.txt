hats_library(crypto SOURCES hash_many.c keccak.c openssl.c sha256.c LINK hats_base hats_openssl)
