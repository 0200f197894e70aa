hats_library(keys SOURCES fips.c keys.c LINK hats_falcon)
