hats_library(yaml SOURCES expect.c parse.c typing_mistakes.c LINK hats_base PkgConfig::YAML)
