hats_commands(version SOURCES command.c LINK hats_crypto)

# Features are declared in their own folders, some of which come after this one.
function(hats_name_features)
  get_property(features GLOBAL PROPERTY HATS_FEATURES)
  list(SORT features)
  list(JOIN features " " names)
  if(NOT names)
    set(names none)
  endif()
  target_compile_definitions(hats_version_command PRIVATE "HATS_FEATURE_NAMES=\"${names}\"")
endfunction()
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}" CALL hats_name_features)
