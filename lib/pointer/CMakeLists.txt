hats_library(pointer SOURCES pointer.c LINK hats_json)
