hats_library(kind SOURCES kinds.c recognise.c LINK hats_json hats_yamldoc)
