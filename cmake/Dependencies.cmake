# Libraries that a plain verify needs. A part with a heavier one (SQLite, libxml2, libarchive,
# RocksDB) finds it in its own CMakeLists.txt, so that nothing else can link it by accident.
find_package(PkgConfig REQUIRED)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

# hats_openssl is libcrypto: the copy under HATS_OPENSSL_ROOT if there is one, else the system's.
set(HATS_OPENSSL_ROOT "${PROJECT_SOURCE_DIR}/.deps/openssl" CACHE PATH
    "Prefix of a private OpenSSL 3.5 or later; the system's is used if it holds none")
add_library(hats_openssl INTERFACE)
file(GLOB private_libcrypto CONFIGURE_DEPENDS
     "${HATS_OPENSSL_ROOT}/lib/libcrypto.so.[0-9]" "${HATS_OPENSSL_ROOT}/lib64/libcrypto.so.[0-9]")
if(HATS_OPENSSL_ROOT AND private_libcrypto)
  list(GET private_libcrypto -1 private_libcrypto) # an upgrade in place leaves the older one there
  get_filename_component(name "${private_libcrypto}" NAME)
  set(carried "${PROJECT_BINARY_DIR}/${HATS_PRIVATE_DIR}/${name}")
  # Only libcrypto is carried: the rest of that prefix (libgcc_s, say) must not shadow the system.
  # Every build compares it by content, since a package's update may be dated before the last build.
  add_custom_target(hats_carry_libcrypto ALL
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${private_libcrypto}" "${carried}"
    BYPRODUCTS "${carried}" COMMENT "Comparing the carried libcrypto with its source" VERBATIM)
  # Unless CMake can read the soname now, it links with -lcrypto, which is the system's.
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${private_libcrypto}" "${carried}"
                  COMMAND_ERROR_IS_FATAL ANY)
  add_dependencies(hats_openssl hats_carry_libcrypto)
  install(FILES "${carried}" DESTINATION ${HATS_PRIVATE_DIR})
  target_include_directories(hats_openssl SYSTEM INTERFACE "${HATS_OPENSSL_ROOT}/include")
  target_link_libraries(hats_openssl INTERFACE "${carried}")
  add_link_options("LINKER:-rpath-link,${PROJECT_BINARY_DIR}/${HATS_PRIVATE_DIR}")
  file(STRINGS "${HATS_OPENSSL_ROOT}/include/openssl/opensslv.h" line REGEX "OPENSSL_VERSION_STR ")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" HATS_OPENSSL_VERSION "${line}")
else()
  pkg_check_modules(LIBCRYPTO REQUIRED IMPORTED_TARGET libcrypto>=3.0)
  target_link_libraries(hats_openssl INTERFACE PkgConfig::LIBCRYPTO)
  set(HATS_OPENSSL_VERSION "${LIBCRYPTO_VERSION}")
endif()

if(HATS_OPENSSL_VERSION VERSION_GREATER_EQUAL 3.5)
  set(HATS_OPENSSL_HAS_PQ ON)
  message(STATUS "OpenSSL ${HATS_OPENSSL_VERSION}")
else()
  set(HATS_OPENSSL_HAS_PQ OFF)
  message(STATUS "OpenSSL ${HATS_OPENSSL_VERSION}: ML-DSA is signed by our code, and --crypto openssl needs 3.5")
endif()
