target_sources(hats PRIVATE trust/edit.c trust/encoding.c)
target_link_libraries(hats PRIVATE hats_bundle hats_trust)
