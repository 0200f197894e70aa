# Also `hats plugin new` and `hats plugin info`.
target_sources(hats PRIVATE sdk/cases.c sdk/describe.c sdk/info.c sdk/new.c sdk/rehearse.c)
target_link_libraries(hats PRIVATE hats_case)
add_dependencies(hats made_up_reader made_up_frame)
