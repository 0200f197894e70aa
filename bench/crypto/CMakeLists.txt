hats_program(crypto_parts bench
  SOURCES crypto_parts.c "${PROJECT_SOURCE_DIR}/tests/crypto/samples.c" LINK hats_crypto hats_falcon)
target_include_directories(crypto_parts PRIVATE "${PROJECT_SOURCE_DIR}/tests/crypto")
