# Not a plugin: what the stages that we ship have in common.
hats_library(support SOURCES bridge.c frame.c LINK hats_sdk hats_base hats_crypto)
