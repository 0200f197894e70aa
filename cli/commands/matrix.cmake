target_sources(hats PRIVATE matrix/facts.c matrix/hashes.c matrix/rebuild.c)
hats_command_module(matrix SOURCES matrix/write_dump.c LINK hats_matrix_pebble hats_matrix_snapshot)
