target_link_libraries(hats PRIVATE hats_bundle hats_log)
