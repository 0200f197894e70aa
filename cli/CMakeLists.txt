# What the programs and the commands share.
hats_library(cli
  SOURCES dispatch.c flags.c help.c output.c output_file.c parse.c pipes.c progress.c redirect.c
          session.c stage_flags.c waiting_streams.c
  LINK hats_client hats_canon ${CMAKE_DL_LIBS})
if(NOT HATS_IS_WASM) # where bindings/web/module stands in for it
  target_sources(hats_cli PRIVATE modules.c)
endif()

# What a program that runs stages links: see hats_openssl_prepare_program.
add_library(hats_openssl_start OBJECT openssl_start.c)
target_link_libraries(hats_openssl_start PUBLIC hats_openssl)
if(NOT APPLE AND NOT HATS_IS_WASM) # whose programs export it anyway
  target_link_options(hats_openssl_start INTERFACE
    LINKER:--export-dynamic-symbol=hats_openssl_prepare_program)
endif()

# The commands that the features have added with hats_commands.
get_property(commands GLOBAL PROPERTY HATS_COMMANDS)
get_property(command_libraries GLOBAL PROPERTY HATS_COMMAND_LIBRARIES)
list(SORT commands)
list(TRANSFORM commands REPLACE "(.+)" "COMMAND(\\1)")
list(JOIN commands "\n" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}\n")

hats_program(hats ${HATS_BIN_DIR} SOURCES hats.c LINK ${command_libraries} hats_openssl_start)
target_include_directories(hats PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
hats_program(hats-host ${HATS_BIN_DIR} SOURCES hats_host.c LINK hats_host_command hats_openssl_start)
install(TARGETS hats hats-host RUNTIME DESTINATION ${HATS_BIN_DIR})
