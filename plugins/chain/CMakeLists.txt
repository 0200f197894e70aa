hats_plugin(chain SOURCES chain.c LINK hats_support hats_bundle)
hats_declare()
