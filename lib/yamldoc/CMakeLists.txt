hats_library(yamldoc SOURCES expect.c parse.c slips.c LINK hats_base PkgConfig::YAML)
