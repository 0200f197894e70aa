hats_needs(SEAL)
hats_program(record examples SOURCES record.c LINK hats_producer_shared)

hats_needs(RECORD)
hats_program(record-messages examples
  SOURCES record-messages.c
  LINK hats_producer_shared Threads::Threads)
