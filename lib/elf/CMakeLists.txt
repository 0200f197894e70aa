hats_library(elf SOURCES elf.c LINK hats_base)
