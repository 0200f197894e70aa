# A sanitizer's runtime cannot live in a worker, so neither the worker nor a plugin that is to be
# isolated may be built with one. Such a plugin can link none of the static libraries of lib/.
function(hats_without_sanitizers target)
  if(HATS_SANITIZE OR HATS_FUZZ)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endif()
endfunction()

# For that reason, and to do without libcrypto, the worker compiles the libraries for itself.
set(library_sources "")
foreach(library base json)
  get_target_property(sources hats_${library} SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/lib/${library}/")
  list(APPEND library_sources ${sources})
endforeach()

hats_program(hats-worker ${HATS_PRIVATE_DIR}
  SOURCES channel.c confinement.c files.c main.c memory.c services.c ../description.c ../wire.c ../../pipeline/descriptor.c ../../run/pointer_lookup.c
          ../../run/value.c ${library_sources}
  LINK hats_sdk Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(hats-worker PROPERTIES INSTALL_RPATH "")
hats_without_sanitizers(hats-worker)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET libseccomp>=2.5)
  target_link_libraries(hats-worker PRIVATE PkgConfig::SECCOMP)
endif()
install(TARGETS hats-worker RUNTIME DESTINATION ${HATS_PRIVATE_DIR})
