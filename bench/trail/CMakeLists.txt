hats_needs(RECORD)
hats_program(record_slowly bench SOURCES record_slowly.c LINK hats_writer)
