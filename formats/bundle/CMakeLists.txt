hats_library(bundle
  SOURCES bundle.c chain.c entry.c header.c key_file.c read.c values.c
  LINK hats_canon hats_crypto hats_json)
hats_library(bundle_intact SOURCES intact.c unpacked.c LINK hats_bundle hats_log)
