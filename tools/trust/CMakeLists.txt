hats_commands(trust SOURCES command.c edit.c encoding.c LINK hats_bundle hats_trust)
