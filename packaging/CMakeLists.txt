# What an install has beyond the programs, and the packages: `cpack` in the build tree makes both.
add_subdirectory(manual)

set(doc_dir share/doc/hats)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION ${doc_dir})
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CONTRIBUTING.md"
              "${PROJECT_SOURCE_DIR}/SECURITY.md"
        DESTINATION ${doc_dir} OPTIONAL)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples"
        DESTINATION ${doc_dir} USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)
if(HATS_OPENSSL_ROOT AND private_libcrypto)
  install(FILES NOTICE-OpenSSL DESTINATION ${doc_dir})
endif()
if(TARGET command_record)
  install(FILES systemd/hats-record.service DESTINATION lib/systemd/system)
  install(FILES systemd/hats.conf DESTINATION lib/sysusers.d)
endif()

set(CPACK_GENERATOR TGZ)
find_program(HATS_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(HATS_DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
string(TOLOWER "hats-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_VENDOR "The hats maintainers")
# Debian requires an address. This one says that there is none; give yours if you publish packages.
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR} <nobody@hats.invalid>" CACHE STRING
    "The packages' maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_FILE "${CMAKE_CURRENT_SOURCE_DIR}/description.txt")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/Arrange.cmake")

# The dependencies are read from every program, plugin and module, so they include the libraries
# that only some commands load.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libzstd1") # loaded on demand, so no file names it
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, gcc | c-compiler, pkg-config")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/debian/triggers"
                                       "${CMAKE_CURRENT_BINARY_DIR}/shlibs")
configure_file(debian/shlibs.in shlibs @ONLY)
set(CPACK_HATS_STRIP "${CMAKE_STRIP}")
include(CPack)
