hats_library(network_flags SOURCES command_flags.c LINK hats_cli)

# Compiled only for the programs that link it, whose features have found libcurl.
add_library(hats_http INTERFACE)
target_sources(hats_http INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/http.c")

# libcurl may bring the system's libcrypto beside the one that we carry. Their symbols have different
# versions, so each caller gets its own. The linker warns of the pair unless it is told not to look.
if(NOT APPLE)
  target_link_options(hats_http INTERFACE LINKER:--allow-shlib-undefined)
endif()
