hats_commands(version SOURCES command.c LINK hats_crypto)
