# The kinds of target that the tree is made of.

# Adds every directory that matches a pattern and has a CMakeLists.txt, at its first match.
function(hats_add_parts)
  set(parts)
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt")
    list(APPEND parts ${lists})
  endforeach()
  list(REMOVE_DUPLICATES parts)
  foreach(list_file IN LISTS parts)
    get_filename_component(dir "${list_file}" DIRECTORY)
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${dir}")
    add_subdirectory("${dir}" "${PROJECT_BINARY_DIR}/obj/${relative}")
  endforeach()
endfunction()

# A header of lib/ or formats/ is included as "json/reader.h", and any other by its name from its own
# folder, or else by its path from the top of the tree.
include_directories("${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}/formats" "${PROJECT_SOURCE_DIR}")

# hats_library(NAME SOURCES ... [LINK ...]): the static library hats_NAME.
function(hats_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(hats_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(hats_${name} PUBLIC ${ARG_LINK})
endfunction()

# hats_public_library(NAME SOURCE): libhats-NAME.so.1, with include/hats/NAME.h and a pkg-config file.
# It is the code of the static hats_NAME, which our commands link. SOURCE has its public functions.
function(hats_public_library name source)
  set(target hats_${name}_shared)
  add_library(${target} SHARED ${source})
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PUBLIC hats_host PRIVATE hats_${name})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME hats-${name} VERSION ${PROJECT_VERSION} SOVERSION 1)
  hats_place(${target} ${HATS_LIB_DIR})
  install(TARGETS ${target} LIBRARY DESTINATION ${HATS_LIB_DIR})
  hats_ship_files(include/hats include/hats/${name}.h)
  configure_file(hats-${name}.pc.in hats-${name}.pc @ONLY)
  hats_ship_files(${HATS_LIB_DIR}/pkgconfig "${CMAKE_CURRENT_BINARY_DIR}/hats-${name}.pc")
endfunction()

# hats_module(TARGET FILE_NAME DIR SOURCES ... [LINK ...]): the shared object DIR/FILE_NAME.so.
function(hats_module target file_name dir)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  if(HATS_IS_WASM) # which loads nothing, so the program links it
    add_library(${target} STATIC ${ARG_SOURCES})
  else()
    add_library(${target} MODULE ${ARG_SOURCES})
  endif()
  target_link_libraries(${target} PRIVATE ${ARG_LINK})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX ".so" OUTPUT_NAME ${file_name})
  hats_place(${target} ${dir})
endfunction()

# hats_plugin(NAME SOURCES ... [LINK ...]): a stage that we ship, NAME.so in the plugin directory,
# or with HATS_STATIC_STAGES a part of libhats.
function(hats_plugin name)
  if(HATS_STATIC_STAGES)
    cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
    string(MAKE_C_IDENTIFIER "hats_stage_${name}" symbol)
    add_library(plugin_${name} STATIC ${ARG_SOURCES})
    target_link_libraries(plugin_${name} PRIVATE hats_sdk ${ARG_LINK})
    target_compile_definitions(plugin_${name} PRIVATE hats_plugin_entry=${symbol})
    set_property(GLOBAL APPEND PROPERTY HATS_LINKED_STAGES ${name})
    return()
  endif()
  hats_module(plugin_${name} ${name} ${HATS_PLUGIN_DIR} ${ARGN})
  target_link_libraries(plugin_${name} PRIVATE hats_sdk)
  install(TARGETS plugin_${name} LIBRARY DESTINATION ${HATS_PLUGIN_DIR})
endfunction()

# hats_program(NAME DIR SOURCES ... [LINK ...]): the executable DIR/NAME, not installed by this call.
function(hats_program name dir)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  hats_place(${name} ${dir})
endfunction()

# hats_commands(NAME... SOURCES ... [LINK ...]): adds commands to the program hats. The sources define
# `const hats_command hats_command_NAME` for each NAME.
function(hats_commands)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  list(GET ARG_UNPARSED_ARGUMENTS 0 first)
  hats_library(${first}_command SOURCES ${ARG_SOURCES} LINK hats_cli ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY HATS_COMMANDS ${ARG_UNPARSED_ARGUMENTS})
  set_property(GLOBAL APPEND PROPERTY HATS_COMMAND_LIBRARIES hats_${first}_command)
endfunction()

# hats_command_module(NAME SOURCES ... [LINK ...]): NAME.so in the private directory, for the parts
# of commands whose libraries a plain verify must not load.
function(hats_command_module name)
  hats_module(command_${name} ${name} ${HATS_PRIVATE_DIR} ${ARGN})
  target_link_libraries(command_${name} PRIVATE hats_cli)
  install(TARGETS command_${name} LIBRARY DESTINATION ${HATS_PRIVATE_DIR})
endfunction()

# hats_embed_file(TARGET FILE NAME): lets TARGET include NAME, which lists the bytes of FILE.
function(hats_embed_file target file name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT "${name}" CONTENT "${bytes}\n")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# A sanitizer's runtime cannot live in a worker, so neither the worker nor a plugin that is to be
# isolated may be built with one. Such a plugin can link none of the static libraries of lib/.
function(hats_without_sanitizers target)
  if(HATS_SANITIZE OR HATS_FUZZ)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endif()
endfunction()
