add_library(hats_host SHARED
  os/confine.c os/locate.c os/sealed_copy.c
  pipeline/descriptor.c pipeline/file.c pipeline/finder.c pipeline/inspect.c pipeline/loader.c
  pipeline/pipeline.c pipeline/rules.c pipeline/stage.c
  result/digest.c result/findings.c result/json.c result/result.c
  run/arguments.c run/context.c run/failure.c run/files.c run/input.c run/paths.c run/payloads.c
  run/pointer_lookup.c run/reading.c run/reporting.c run/run.c run/scheduler.c run/statements.c
  run/streams.c run/value.c
  isolation/description.c isolation/process.c isolation/proxy.c isolation/requests.c
  isolation/wire.c)
target_include_directories(hats_host PUBLIC include)
target_link_libraries(hats_host
  PUBLIC hats_sdk
  PRIVATE hats_canon hats_crypto hats_json hats_yaml PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(hats_host PROPERTIES
  OUTPUT_NAME hats VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
hats_place(hats_host ${HATS_LIB_DIR})

foreach(kind PLUGIN PRIVATE CONF DATA)
  set_property(SOURCE os/locate.c APPEND PROPERTY COMPILE_DEFINITIONS
               "HATS_${kind}_DIR=\"${HATS_${kind}_DIR}\"")
endforeach()

hats_library(kind SOURCES verify/kinds.c verify/recognise.c LINK hats_json hats_yaml)

add_subdirectory(isolation/worker)

install(TARGETS hats_host LIBRARY DESTINATION ${HATS_LIB_DIR})
install(DIRECTORY include/ DESTINATION include)
