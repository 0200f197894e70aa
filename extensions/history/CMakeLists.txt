hats_plugin(history SOURCES earlier.c history.c LINK hats_bundle_intact hats_support)
hats_declare()
