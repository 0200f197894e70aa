hats_library(trust SOURCES trust.c LINK hats_canon hats_yaml)
