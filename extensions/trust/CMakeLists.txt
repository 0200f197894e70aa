hats_plugin(trust SOURCES revocation.c trust.c trusted.c LINK hats_support hats_bundle hats_trust)
hats_declare()
