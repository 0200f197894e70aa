hats_library(report SOURCES cause.c text.c LINK hats_base PkgConfig::JANSSON)
