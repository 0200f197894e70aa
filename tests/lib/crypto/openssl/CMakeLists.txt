hats_needs(SEAL)
hats_program(openssl_embedder test SOURCES embedder.c LINK hats_host hats_producer_shared hats_openssl)
hats_script_tests(openssl)
