hats_commands(verify SOURCES command.c LINK hats_batch_command hats_trail)
hats_library(host_command SOURCES command_host.c LINK hats_show)
