# What every command that signs needs: see command_signing_key.h.
hats_library(signing_key SOURCES command_signing_key.c terminal.c LINK hats_cli hats_keys)

hats_feature(SEAL "the commands that seal, and libhats-producer")
add_subdirectory(producer)
hats_commands(seal append keygen SOURCES command.c command_append.c command_keygen.c)

# The three are one module, so that verifying loads no code that signs.
hats_command_module(seal
  SOURCES command_keygen_main.c command_main.c command_recover.c
  LINK hats_signing_key hats_producer)
