hats_library(trust SOURCES anchors.c erasers.c signers.c trails.c trust.c values.c
  LINK hats_canon hats_note hats_yaml)
