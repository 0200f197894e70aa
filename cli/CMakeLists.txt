# What the programs and the command modules share.
file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
add_library(hats_cli STATIC ${shared_sources})
target_include_directories(hats_cli PUBLIC .)
target_link_libraries(hats_cli PUBLIC hats_host hats_canon hats_fleet hats_kind hats_report ${CMAKE_DL_LIBS})

# hats_command_module(NAME SOURCES ... [LINK ...]): commands whose libraries a plain verify must not load.
function(hats_command_module name)
  hats_module(command_${name} ${name} ${HATS_PRIVATE_DIR} ${ARGN})
  target_link_libraries(command_${name} PRIVATE hats_cli)
  install(TARGETS command_${name} LIBRARY DESTINATION ${HATS_PRIVATE_DIR})
endfunction()

# Every commands/NAME.c is a command, and commands/NAME.cmake adds what else it needs.
file(GLOB command_sources CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM command_sources REPLACE ".*/(.*)\\.c$" "COMMAND(\\1)" OUTPUT_VARIABLE command_list)
list(JOIN command_list "\n" command_list)
file(CONFIGURE OUTPUT commands.inc CONTENT "${command_list}\n")

hats_program(hats ${HATS_BIN_DIR} SOURCES programs/hats.c ${command_sources} LINK hats_cli)
target_include_directories(hats PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
hats_program(hats-host ${HATS_BIN_DIR} SOURCES programs/hats_host.c LINK hats_cli)
install(TARGETS hats hats-host RUNTIME DESTINATION ${HATS_BIN_DIR})

file(GLOB command_extras CONFIGURE_DEPENDS commands/*.cmake)
foreach(extra IN LISTS command_extras)
  include("${extra}")
endforeach()
