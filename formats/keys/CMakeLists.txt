hats_library(keys
  SOURCES file.c fips.c keys.c lock.c triple.c
  LINK hats_falcon hats_bundle hats_canon hats_json)
