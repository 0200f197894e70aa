hats_unit_test(base SOURCES test_base.c)
hats_unit_test(number SOURCES test_number.c)
hats_unit_test(base_encodings SOURCES test_encodings.c LINK hats_crypto)
hats_unit_test(lock SOURCES test_lock.c)
