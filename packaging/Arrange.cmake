# Run by CPack on the staged files, before it packs them.
set(staged "${CPACK_TEMPORARY_DIRECTORY}")

# Debian has its own places and forms for these.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share "${staged}/usr/share")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  set(debian "${CMAKE_CURRENT_LIST_DIR}/debian")
  file(REMOVE "${share}/doc/hats/LICENSE")
  file(COPY "${debian}/copyright" DESTINATION "${share}/doc/hats")
  configure_file("${debian}/lintian-overrides" "${share}/lintian/overrides/hats" COPYONLY)
  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  configure_file("${debian}/changelog.in" "${share}/doc/hats/changelog" @ONLY)
  file(GLOB pages "${share}/man/man1/*.1")
  execute_process(COMMAND gzip -9n ${pages} "${share}/doc/hats/changelog" COMMAND_ERROR_IS_FATAL ANY)

  # CPack strips only what was built here.
  file(GLOB carried "${staged}/usr/lib/hats/private/libcrypto.so.*")
  foreach(library IN LISTS carried)
    execute_process(COMMAND "${CPACK_HATS_STRIP}" --strip-unneeded "${library}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()

  # dpkg-shlibdeps looks for this there, and CPack removes the directory before it packs.
  file(COPY "${debian}/shlibs.local" DESTINATION "${staged}/debian")
endif()

# Whatever the packager's umask, everyone can read the files and only their owner can change them.
execute_process(COMMAND chmod -R u+w,go-w,a+rX "${staged}" COMMAND_ERROR_IS_FATAL ANY)
