# Apart from hats_crypto, so that a stage that verifies cannot link code that signs.
hats_library(fips_signer
  SOURCES declassify.c ml_dsa.c ml_dsa_poly.c slh_dsa.c wipe.c
  LINK hats_crypto)
