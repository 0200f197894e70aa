hats_needs(SEAL)
hats_program(record examples SOURCES record.c LINK hats_producer_shared)
