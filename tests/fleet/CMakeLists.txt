hats_script_tests(fleet)
hats_fuzz_target(saved SEEDS seeds SOURCES fuzz_saved.c LINK hats_fleet)
