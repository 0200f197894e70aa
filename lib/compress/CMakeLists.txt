find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
hats_library(compress SOURCES stream.c LINK hats_base ZLIB::ZLIB)
hats_library(unpack SOURCES whole_file.c LINK hats_compress PkgConfig::ZSTD)
