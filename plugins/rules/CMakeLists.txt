add_library(hats_rules STATIC actions.c condition.c decimal.c parse.c)
target_include_directories(hats_rules PUBLIC .)
target_link_libraries(hats_rules PUBLIC hats_support hats_canon hats_pointer hats_yamldoc)

hats_plugin(rules SOURCES stage.c judge.c node_time.c LINK hats_rules hats_log)
