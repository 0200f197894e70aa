# The worker has these too.
set(service_sources
  services/input_lines.c services/json_walk.c services/memos.c services/parameters.c
  services/pointer_lookup.c services/services.c)

if(HATS_IS_WASM)
  set(kind STATIC)
  set(workers isolation/proxy_none.c)
else()
  set(kind SHARED)
  set(workers isolation/description.c isolation/process.c isolation/proxy.c isolation/requests.c
              isolation/reader_requests.c isolation/wire.c)
endif()

add_library(hats_host ${kind}
  ${service_sources}
  os/locate.c os/sealed_copy.c
  pipeline/catalogue.c pipeline/descriptor.c pipeline/extend.c pipeline/fields.c pipeline/file.c
  pipeline/finder.c pipeline/inspect.c pipeline/loader.c pipeline/pipeline.c pipeline/revocation.c
  pipeline/rules.c pipeline/stage.c
  result/digest.c result/findings.c result/json.c result/result.c
  run/arguments.c run/context.c run/failure.c run/files.c run/input.c run/input_directory.c
  run/logical_time.c run/paths.c run/payloads.c
  run/signatures.c run/reading.c run/reporting.c run/request.c run/run.c run/scheduler.c
  run/statements.c run/streams.c run/value.c
  verify/added_kinds.c
  verify/choose.c verify/companions.c verify/find_log.c verify/kinds.c verify/open.c
  verify/recognise.c verify/request_check.c verify/context.c verify/verify.c verify/zipped.c
  ${workers})
target_include_directories(hats_host PUBLIC include)
target_link_libraries(hats_host
  PUBLIC hats_sdk
  PRIVATE hats_canon hats_crypto hats_folder hats_json hats_resident hats_unpack hats_yaml PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(hats_host PROPERTIES
  OUTPUT_NAME hats VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
hats_place(hats_host ${HATS_LIB_DIR})

foreach(kind PLUGIN PRIVATE CONF DATA)
  set_property(SOURCE os/locate.c APPEND PROPERTY COMPILE_DEFINITIONS
               "HATS_${kind}_DIR=\"${HATS_${kind}_DIR}\"")
endforeach()

include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
set(CMAKE_REQUIRED_LIBRARIES ${CMAKE_DL_LIBS})
check_symbol_exists(dladdr dlfcn.h HATS_HAS_DLADDR)
set_property(SOURCE os/locate.c APPEND PROPERTY COMPILE_DEFINITIONS
  "$<IF:$<BOOL:${HATS_HAS_DLADDR}>,HATS_HAS_DLADDR,HATS_INSTALLED_LIBRARY=\"${CMAKE_INSTALL_PREFIX}/lib/libhats.so\">")

hats_declare()
target_include_directories(hats_host PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
if(HATS_STATIC_STAGES)
  target_sources(hats_host PRIVATE os/dynamic_none.c)
else()
  target_sources(hats_host PRIVATE os/dynamic.c)
endif()

hats_library(client SOURCES client/results.c LINK hats_host hats_json_tree)

add_subdirectory(isolation/worker)

install(TARGETS hats_host LIBRARY DESTINATION ${HATS_LIB_DIR})
install(DIRECTORY include/ DESTINATION include)
