cmake_minimum_required(VERSION 3.20)
project(hats VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "Offline, deterministic verifier for signed records of what a system did")

option(HATS_WERROR "Treat compiler warnings as errors" OFF)
option(HATS_BUILD_TESTS "Build the tests" ON)
option(HATS_BUILD_BENCH "Build the benchmarks" ON)
option(HATS_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)
set(HATS_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize= (address,undefined or thread)")

include(cmake/Compiler.cmake)
include(cmake/Layout.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Features.cmake)
include(cmake/Catalogue.cmake)
include(cmake/Targets.cmake)

if(HATS_IS_WASM)
  include(bindings/web/module/Module.cmake)
  return()
endif()

# A tool that other tools need comes before them.
hats_add_parts(lib/* formats/* sdk host plugins/* extensions/* tools/seal tools/record tools/*
               conf schemas cli examples/*)
hats_write_catalogue()
if(HATS_BUILD_BENCH)
  hats_add_parts(bench/*)
endif()
if(HATS_BUILD_TESTS)
  enable_testing()
  include(cmake/Testing.cmake)
  hats_add_parts(tests/* tests/*/* tests/*/*/*)
endif()
hats_add_parts(packaging)
