hats_library(json
  SOURCES input.c members.c reader.c scalars.c skim.c sniff.c
  LINK hats_base hats_crypto)
