hats_commands(disclose SOURCES command.c selection.c LINK hats_bundle_intact)
