# Run by CPack on the staged files, before it packs them.
set(staged "${CPACK_TEMPORARY_DIRECTORY}")

# Debian has its own places and forms for these.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share "${staged}/usr/share")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
  file(RENAME "${share}/doc/hats/LICENSE" "${share}/doc/hats/copyright")
  file(GLOB pages "${share}/man/man1/*.1")
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

# Whatever the packager's umask, everyone can read the files and only their owner can change them.
execute_process(COMMAND chmod -R u+w,go-w,a+rX "${staged}" COMMAND_ERROR_IS_FATAL ANY)
