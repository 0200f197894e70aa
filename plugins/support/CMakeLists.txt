# Not a plugin: what the stages that we ship have in common.
hats_library(support SOURCES bridge.c frame.c LINK hats_sdk hats_base hats_crypto)

# Apart from the rest, so that only the stages that judge anchors have CMS and Ed25519 code.
hats_library(anchor_files SOURCES anchor_files.c LINK hats_support hats_note hats_stamp hats_trust)
