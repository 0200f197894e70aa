hats_fuzz_target(trail SEEDS seeds SOURCES fuzz_trail.c LINK hats_trail_chunks)
