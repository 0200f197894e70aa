find_package(ZLIB REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# libzstd is loaded on demand, so only its headers are needed here: see zstd_library.h.
hats_library(compress SOURCES stream.c zstd_library.c LINK hats_base ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(hats_compress SYSTEM PRIVATE ${ZSTD_INCLUDE_DIRS})
hats_library(unpack SOURCES whole_file.c LINK hats_compress)
