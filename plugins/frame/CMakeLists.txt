hats_plugin(frame SOURCES frame.c LINK hats_support)
