hats_feature(RULES "the rules stage")

add_library(hats_rules STATIC actions.c condition.c decimal.c parse.c)
target_link_libraries(hats_rules PUBLIC hats_support hats_canon hats_json hats_yaml)

hats_plugin(rules SOURCES stage.c judge.c node_time.c LINK hats_rules hats_log)
hats_ship_files(${HATS_CONF_DIR} rules.yaml)
hats_declare()
