hats_plugin(signature SOURCES signature.c LINK hats_support hats_bundle hats_resident)
hats_declare()
