# Not a plugin: what the stages that we ship have in common.
add_library(hats_support STATIC bridge.c frame.c)
target_include_directories(hats_support PUBLIC ..)
target_link_libraries(hats_support PUBLIC hats_sdk hats_base hats_crypto)
