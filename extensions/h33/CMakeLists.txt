hats_feature(H33 "support for H33's evidence")

# Evidence from H33's own tools. Four stages share the code that knows the formats.
add_library(hats_h33 STATIC catalogue.c document.c shapes.c statement.c)
target_link_libraries(hats_h33 PUBLIC hats_support hats_json hats_canon hats_crypto)

hats_plugin(h33 SOURCES reader.c LINK hats_h33)
hats_plugin(h33-checks
  SOURCES checks.c authority.c bindings.c blobs.c bundle.c index.c receipt.c timeline.c
  LINK hats_h33)
hats_plugin(h33-frame SOURCES frame.c LINK hats_h33)
hats_plugin(h33-trust SOURCES trust.c anchors.c LINK hats_h33 hats_bundle hats_trust)

hats_ship_files(${HATS_CONF_DIR} h33.yaml)
hats_ship_files(${HATS_CONF_DIR}/kinds kinds/h33.yaml)
hats_declare(LAST)
