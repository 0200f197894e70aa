target_sources(hats PRIVATE disclose/selection.c)
target_link_libraries(hats PRIVATE hats_bundle hats_log)
