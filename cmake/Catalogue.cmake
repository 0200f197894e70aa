# libhats knows the options and codes of our stages without loading them, since a command line is
# parsed before its input says which stages to load.
option(HATS_STATIC_STAGES "Link the stages into libhats, which then loads no shared object" OFF)

# hats_declare([LAST]): adds each `static const hats_declaration` of this folder's declarations.h to
# the catalogue. With LAST, its options follow the others in --help.
function(hats_declare)
  set(header "${CMAKE_CURRENT_SOURCE_DIR}/declarations.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  set_property(GLOBAL APPEND PROPERTY HATS_DECLARATIONS${ARGN} "${header}")
endfunction()

# Writes the tables of host/pipeline/catalogue.c, once every folder has been added.
function(hats_write_catalogue)
  get_property(headers GLOBAL PROPERTY HATS_DECLARATIONS)
  get_property(last GLOBAL PROPERTY HATS_DECLARATIONSLAST)
  get_property(stages GLOBAL PROPERTY HATS_LINKED_STAGES)
  foreach(header IN LISTS headers last)
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${header}")
    string(APPEND text "#include \"${relative}\"\n")
    file(READ "${header}" source)
    string(REGEX MATCHALL "static const hats_declaration [a-z0-9_]+" names "${source}")
    list(TRANSFORM names REPLACE "static const hats_declaration " "&")
    list(APPEND declarations ${names})
  endforeach()
  foreach(stage IN LISTS stages)
    string(MAKE_C_IDENTIFIER "hats_stage_${stage}" symbol)
    string(APPEND text "extern const hats_plugin ${symbol};\n")
    string(APPEND linked "&${symbol}, ")
    target_link_libraries(hats_host PRIVATE plugin_${stage})
  endforeach()
  list(JOIN declarations ", " declarations)
  string(APPEND text "#define HATS_ALL_DECLARATIONS ${declarations}\n")
  string(APPEND text "#define HATS_LINKED_STAGES ${linked}\n")
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/obj/host/catalogue.inc" CONTENT "${text}")
endfunction()
