# The kinds of target that the tree is made of.

# Adds every directory that matches a pattern and has a CMakeLists.txt.
function(hats_add_parts)
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt")
    foreach(list_file IN LISTS lists)
      get_filename_component(dir "${list_file}" DIRECTORY)
      file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${dir}")
      add_subdirectory("${dir}" "${PROJECT_BINARY_DIR}/obj/${relative}")
    endforeach()
  endforeach()
endfunction()

# hats_library(NAME SOURCES ... [LINK ...]): the static library hats_NAME under lib/, whose headers
# are included as "NAME/file.h".
function(hats_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(hats_${name} STATIC ${ARG_SOURCES})
  target_include_directories(hats_${name} PUBLIC "${PROJECT_SOURCE_DIR}/lib")
  target_link_libraries(hats_${name} PUBLIC ${ARG_LINK})
endfunction()

# hats_module(TARGET FILE_NAME DIR SOURCES ... [LINK ...]): the shared object DIR/FILE_NAME.so.
function(hats_module target file_name dir)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_library(${target} MODULE ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE ${ARG_LINK})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX ".so" OUTPUT_NAME ${file_name})
  hats_place(${target} ${dir})
endfunction()

# hats_plugin(NAME SOURCES ... [LINK ...]): a stage that we ship, NAME.so in the plugin directory.
function(hats_plugin name)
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
