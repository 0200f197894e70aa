hats_unit_test(signer_answers SOURCES test_answers.c LINK crypto_test_support)
hats_unit_test(signer_arithmetic SOURCES test_arithmetic.c LINK hats_fips_signer)
if(NOT HATS_SANITIZE) # whose frames are larger, and partly elsewhere
  hats_unit_test(signer_wiping SOURCES test_wiping.c LINK crypto_test_support)
endif()

# .ci/steps/57-constant-time builds and runs it, since it needs valgrind and that one's headers.
hats_program(constant_time test SOURCES constant_time.c LINK crypto_test_support)
set_target_properties(constant_time PROPERTIES EXCLUDE_FROM_ALL ON)
