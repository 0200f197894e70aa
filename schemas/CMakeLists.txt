hats_ship_files(${HATS_DATA_DIR}/schemas bundle.schema.json result.schema.json)
