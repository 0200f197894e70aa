hats_program(crypto_parts bench
  SOURCES crypto_parts.c "${PROJECT_SOURCE_DIR}/tests/lib/crypto/samples.c" LINK hats_crypto hats_falcon)
