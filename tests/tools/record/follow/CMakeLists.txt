hats_needs(RECORD)

hats_module(record_odd_machine odd_machine test SOURCES odd_machine.c LINK ${CMAKE_DL_LIBS})
hats_without_sanitizers(record_odd_machine)
hats_script_tests(record)
hats_fuzz_target(follow SEEDS seeds SOURCES fuzz_follow.c LINK hats_follow)
