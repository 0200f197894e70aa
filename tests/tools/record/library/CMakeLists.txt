hats_needs(RECORD)
hats_program(trail_user test SOURCES user.c LINK hats_producer_shared Threads::Threads)
hats_script_tests(trail_library)
