# Builds for WebAssembly with Debian's clang and wasi-libc, against the libraries of ../libraries.
get_filename_component(top "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(HATS_IS_WASM ON)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
file(STRINGS "${top}/bindings/web/libraries/flags" CMAKE_C_FLAGS_INIT)

set(libraries "${top}/.deps/web")
set(ENV{PKG_CONFIG_LIBDIR} "${libraries}/lib/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
set(ZLIB_ROOT "${libraries}")
set(HATS_OPENSSL_ROOT "" CACHE PATH "")
set(CMAKE_HAVE_LIBC_PTHREAD ON) # posix/pthread.h

set(HATS_STATIC_STAGES ON CACHE BOOL "")
set(HATS_WITH_ISOLATION OFF CACHE BOOL "")
set(HATS_WITH_JUNIT OFF CACHE BOOL "")
set(CMAKE_INSTALL_PREFIX /.hats CACHE PATH "") # where the runtime puts share/hats/conf
