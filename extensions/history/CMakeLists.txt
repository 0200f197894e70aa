hats_plugin(history SOURCES earlier.c history.c LINK hats_bundle hats_log hats_support)
