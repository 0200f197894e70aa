# Language level, warnings and sanitizers for every target.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64
                        HATS_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
                    -ffunction-sections -fdata-sections)
if(NOT HATS_IS_WASM) # whose C library has no support for it
  add_compile_options(-fstack-protector-strong)
endif()
if(HATS_WERROR)
  add_compile_options(-Werror)
endif()

# Each plugin links the static libraries that it needs; unused code and libraries cost start-up.
if(APPLE)
  add_link_options(LINKER:-dead_strip LINKER:-dead_strip_dylibs)
elseif(NOT HATS_IS_WASM)
  add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,relro)
endif()

if(HATS_SANITIZE)
  add_compile_options(-fsanitize=${HATS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HATS_SANITIZE})
endif()
if(HATS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
