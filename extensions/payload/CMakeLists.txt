hats_plugin(payload SOURCES entries.c excerpt.c payload.c whole_log.c LINK hats_log hats_support)
hats_declare()
