hats_commands(inspect SOURCES command.c LINK hats_bundle hats_log)
