# What every command that signs needs: see signing_key.h.
add_library(hats_cli_keys STATIC seal/signing_key.c seal/terminal.c)
target_link_libraries(hats_cli_keys PUBLIC hats_cli hats_keys)
