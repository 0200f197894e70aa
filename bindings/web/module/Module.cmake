# hats.wasm: the hats program with the commands that only read evidence, and all of its stages and
# modules linked in. The top CMakeLists.txt includes this in place of the native build.
set(here "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS ON) # declared by some parts, and never built
include_directories(SYSTEM "${here}/posix")
add_compile_definitions(_WASI_EMULATED_SIGNAL _WASI_EMULATED_MMAN _WASI_EMULATED_GETPID
                        _WASI_EMULATED_PROCESS_CLOCKS)
add_compile_options("SHELL:-include ${here}/posix/missing.h")
add_compile_definitions(OPENSSL_NO_FILENAMES) # our paths would differ from one builder to the next

set(stages anchor h33 history payload rules trail trust)
set(tools audit batch inspect report show trust verify version)
list(TRANSFORM stages PREPEND extensions/)
list(TRANSFORM tools PREPEND tools/)
hats_add_parts(lib/* formats/* sdk host plugins/* ${stages} ${tools} conf cli)
hats_write_catalogue()

# Evidence that needs a stage which is left out is still recognised, so that it can be named.
file(GLOB kinds extensions/*/kinds/*.yaml)
hats_ship_files(${HATS_CONF_DIR}/kinds ${kinds})

target_compile_options(hats_trust_command PRIVATE -Wno-unused-const-variable) # the commands that edit
target_sources(hats_cli PRIVATE "${here}/command_modules.c")
target_sources(hats PRIVATE "${here}/command.c" "${here}/lines.c" "${here}/posix/descriptors.c" "${here}/posix/paths.c")
target_link_libraries(hats PRIVATE command_audit command_show command_rules-test hats_lines
  wasi-emulated-signal wasi-emulated-getpid)
set_target_properties(hats PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# With the stack first, overflowing it is a trap, and cannot overwrite the data.
target_link_options(hats PRIVATE -mexec-model=reactor LINKER:--stack-first LINKER:-z,stack-size=1048576
  LINKER:--export=malloc,--export=free,--export=hats_web_command,--export=hats_web_lines LINKER:--fatal-warnings
  LINKER:--wrap=close,--wrap=fcntl $<$<CONFIG:Release>:LINKER:--strip-all>)
configure_file("${libraries}/NOTICES.txt" NOTICES.txt COPYONLY)
