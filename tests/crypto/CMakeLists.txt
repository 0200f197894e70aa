add_library(crypto_test_support STATIC backends.c)
target_link_libraries(crypto_test_support PUBLIC hats_crypto hats_test_harness)

hats_unit_test(crypto_vectors SOURCES test_vectors.c LINK crypto_test_support PkgConfig::JANSSON)
