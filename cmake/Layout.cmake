# The build tree has the layout of an install, so that one set of relative paths serves both and
# either can be moved.
set(HATS_BIN_DIR bin)
set(HATS_LIB_DIR lib)
set(HATS_PLUGIN_DIR lib/hats/plugins)
set(HATS_PRIVATE_DIR lib/hats/private) # helper programs, modules and a carried libcrypto
set(HATS_DATA_DIR share/hats)
set(HATS_CONF_DIR share/hats/conf)

set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# Builds `target` into `dir` and lets it find libhats and the private libraries from there.
function(hats_place target dir)
  if(APPLE)
    set(origin "@loader_path")
  else()
    set(origin "$ORIGIN")
  endif()
  file(RELATIVE_PATH to_lib "/${dir}" "/${HATS_LIB_DIR}")
  file(RELATIVE_PATH to_private "/${dir}" "/${HATS_PRIVATE_DIR}")
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${dir}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${dir}"
    INSTALL_RPATH "${origin}/${to_private};${origin}/${to_lib}")
endfunction()

# Copies files of the current source directory to `dir`, in the build tree and in an install.
function(hats_ship_files dir)
  foreach(file IN LISTS ARGN)
    get_filename_component(name "${file}" NAME)
    configure_file("${file}" "${PROJECT_BINARY_DIR}/${dir}/${name}" COPYONLY)
    install(FILES "${file}" DESTINATION "${dir}")
  endforeach()
endfunction()
