hats_program(stamp_probe test SOURCES probe.c LINK hats_stamp hats_stamp_bundle)
hats_script_tests(stamp)
hats_fuzz_target(stamp SEEDS seeds SOURCES fuzz_stamp.c LINK hats_stamp)
hats_embed_file(fuzz_stamp "${CMAKE_CURRENT_SOURCE_DIR}/seeds/root.pem" root.inc)
