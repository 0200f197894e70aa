hats_plugin(schema SOURCES schema.c LINK hats_support hats_bundle)
hats_declare()
