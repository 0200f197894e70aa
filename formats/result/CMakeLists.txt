hats_library(result SOURCES view.c LINK hats_json_tree)
