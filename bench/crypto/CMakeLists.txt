hats_program(crypto_parts bench
  SOURCES crypto_parts.c "${PROJECT_SOURCE_DIR}/tests/lib/crypto/samples.c"
          "${PROJECT_SOURCE_DIR}/tests/lib/crypto/signing.c"
  LINK hats_falcon hats_fips_signer)
