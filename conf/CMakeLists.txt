file(GLOB pipelines CONFIGURE_DEPENDS *.yaml)
file(GLOB kinds CONFIGURE_DEPENDS kinds/*.yaml)
hats_ship_files(${HATS_CONF_DIR} ${pipelines})
hats_ship_files(${HATS_CONF_DIR}/kinds ${kinds})
