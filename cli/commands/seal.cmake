# keygen, seal and append are one module, so that verifying loads no code that signs.
hats_command_module(seal
  SOURCES seal/keygen.c seal/seal.c
  LINK hats_cli_keys hats_producer)
