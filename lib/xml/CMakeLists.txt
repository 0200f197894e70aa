pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
hats_library(xml SOURCES reserve.c LINK hats_base PkgConfig::XML)
