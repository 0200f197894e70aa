pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
hats_library(unpack SOURCES unpack.c LINK hats_log PkgConfig::ZSTD)
