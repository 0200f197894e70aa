hats_feature(MATRIX "support for Matrix's evidence" PACKAGES libarchive rocksdb)

add_subdirectory(store)

# What the stages share. Each takes from it only the objects that it calls.
add_library(hats_matrix_stages STATIC
  common.c intent_checks.c
  cortex/audit.c cortex/history.c cortex/memories.c cortex/nodes.c cortex/past.c
  cortex/relations.c
  formats/document.c formats/envelope.c formats/envelope_json.c formats/json_tree.c
  formats/mtx.c formats/mtx_tokens.c formats/mtx_values.c formats/notes.c formats/number.c
  formats/public_key.c formats/schema.c
  readers/envelopes.c readers/reader.c
  run/bodies.c run/order.c)
target_link_libraries(hats_matrix_stages PUBLIC hats_support hats_matrix)

foreach(stage skill document envelope hashes signature ties cortex frame trust)
  hats_plugin(matrix-${stage} SOURCES stages/${stage}.c LINK hats_matrix_stages)
endforeach()
target_link_libraries(plugin_matrix-signature PRIVATE hats_resident)

add_library(hats_matrix_readers STATIC readers/snapshots.c readers/stores.c)
target_link_libraries(hats_matrix_readers PUBLIC hats_matrix_stages hats_matrix_pebble)
hats_plugin(matrix-store SOURCES stages/store.c LINK hats_matrix_readers)
foreach(stage run snapshot)
  hats_plugin(matrix-${stage} SOURCES stages/${stage}.c LINK hats_matrix_readers hats_matrix_snapshot)
endforeach()

file(GLOB pipelines CONFIGURE_DEPENDS pipelines/*.yaml)
hats_ship_files(${HATS_CONF_DIR} ${pipelines})
hats_ship_files(${HATS_CONF_DIR}/kinds kinds/matrix.yaml)

hats_commands(matrix SOURCES command.c command_facts.c command_hashes.c command_rebuild.c
  LINK hats_result)
hats_command_module(matrix SOURCES command_write_dump.c LINK hats_matrix_pebble hats_matrix_snapshot)
hats_declare(LAST)
