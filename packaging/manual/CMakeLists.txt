# Manual pages and completions. Writing them runs a program, which a cross build cannot do; they
# are the same on every platform, so it takes them from a native build, or goes without.
set(directories man/man1 bash-completion/completions zsh/site-functions)
set(share "${PROJECT_BINARY_DIR}/share")

if(CMAKE_CROSSCOMPILING)
  set(HATS_NATIVE_BUILD "" CACHE PATH "A native build tree of this source, for its manual pages")
  if(NOT HATS_NATIVE_BUILD)
    message(STATUS "No manual pages or completions; set HATS_NATIVE_BUILD to have them")
    return()
  endif()
  set(share "${HATS_NATIVE_BUILD}/share")
else()
  add_library(hats_manual STATIC bash.c man.c write.c zsh.c)
  target_link_libraries(hats_manual PUBLIC hats_cli)

  # A writer is the program itself, with its call of hats_main turned to hats_write_manual.
  foreach(program hats hats-host)
    string(REPLACE "-" "_" source "${program}.c")
    hats_program(write-${program}-manual tools
      SOURCES "${PROJECT_SOURCE_DIR}/cli/${source}"
      LINK hats_manual "$<TARGET_PROPERTY:${program},LINK_LIBRARIES>")
    target_include_directories(write-${program}-manual PRIVATE
      "$<TARGET_PROPERTY:${program},INCLUDE_DIRECTORIES>")
    target_compile_definitions(write-${program}-manual PRIVATE hats_main=hats_write_manual)
  endforeach()

  # The directories start empty, so that a command which is gone leaves no page.
  list(TRANSFORM directories PREPEND "${share}/" OUTPUT_VARIABLE outputs)
  add_custom_command(OUTPUT "${share}/man/man1/hats.1"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${outputs}
    COMMAND write-hats-host-manual "${share}"
    COMMAND write-hats-manual "${share}"
    DEPENDS write-hats-manual write-hats-host-manual
    COMMENT "Writing manual pages and completions" VERBATIM)
  add_custom_target(manual ALL DEPENDS "${share}/man/man1/hats.1")
endif()

foreach(directory IN LISTS directories)
  install(DIRECTORY "${share}/${directory}/" DESTINATION share/${directory})
endforeach()
