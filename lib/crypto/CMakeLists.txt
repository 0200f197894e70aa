hats_library(crypto
  SOURCES backend.c falcon.c falcon_ring.c hash_many.c keccak.c key_cache.c ml_dsa.c openssl.c
          openssl_engine.c sha256.c slh_dsa.c verify.c
  LINK hats_base hats_openssl)
