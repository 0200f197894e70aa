hats_needs(MATRIX)
hats_program(matrix_make_store bench SOURCES make_store.c write_pebble.c LINK hats_matrix_pebble)
hats_program(matrix_plain_loop bench SOURCES plain_loop.c LINK hats_openssl)
