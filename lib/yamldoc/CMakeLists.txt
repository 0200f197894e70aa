hats_library(yamldoc SOURCES expect.c parse.c LINK hats_base PkgConfig::YAML)
