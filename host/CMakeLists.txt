add_library(hats_host SHARED
  arguments.c confine.c context.c descriptor.c digest.c failure.c files.c finder.c findings.c
  input.c inspect.c loader.c locate.c lookup.c paths.c payloads.c pipeline.c pipeline_file.c
  pipeline_rules.c pipeline_stage.c reading.c reporting.c result.c result_json.c run.c scheduler.c
  sealed_copy.c statements.c streams.c value.c
  isolation/description.c isolation/process.c isolation/proxy.c isolation/requests.c
  isolation/wire.c)
target_include_directories(hats_host PUBLIC include)
target_link_libraries(hats_host
  PUBLIC hats_sdk
  PRIVATE hats_canon hats_crypto hats_pointer hats_yamldoc PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(hats_host PROPERTIES
  OUTPUT_NAME hats VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
hats_place(hats_host ${HATS_LIB_DIR})

foreach(kind PLUGIN PRIVATE CONF DATA)
  set_property(SOURCE locate.c APPEND PROPERTY COMPILE_DEFINITIONS
               "HATS_${kind}_DIR=\"${HATS_${kind}_DIR}\"")
endforeach()

add_subdirectory(worker)
add_dependencies(hats_host hats-worker)

install(TARGETS hats_host LIBRARY DESTINATION ${HATS_LIB_DIR})
install(DIRECTORY include/ DESTINATION include)
