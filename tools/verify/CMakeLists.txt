hats_commands(verify SOURCES command.c LINK hats_batch_command)
