hats_library(keys
  SOURCES file.c keys.c lock.c ml_dsa_key.c triple.c
  LINK hats_falcon hats_fips_signer hats_resident hats_bundle hats_canon hats_json)
