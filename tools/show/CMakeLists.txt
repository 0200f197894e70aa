hats_library(lines
  SOURCES lines.c log_walk.c pinned_file.c selection.c sound_segments.c trail_walk.c
  LINK hats_client hats_export hats_log hats_report hats_trail_chunks)
target_include_directories(hats_lines PUBLIC include)
hats_public_library(lines lines.c)

hats_commands(show SOURCES command.c)

# A module, so that a plain verify does not load libzstd.
hats_command_module(show SOURCES command_main.c line_format.c LINK hats_lines)
