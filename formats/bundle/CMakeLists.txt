hats_library(bundle
  SOURCES bundle.c entry.c header.c key_file.c read.c values.c
  LINK hats_canon hats_crypto hats_json)
