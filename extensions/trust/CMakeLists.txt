hats_plugin(trust SOURCES anchors.c trust.c LINK hats_support hats_bundle hats_trust)
hats_declare()
