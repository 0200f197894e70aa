hats_plugin(temporal SOURCES temporal.c LINK hats_support hats_canon)
hats_declare()
