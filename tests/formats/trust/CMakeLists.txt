hats_fuzz_target(settings SEEDS seeds SOURCES fuzz_settings.c LINK hats_trust)
