hats_plugin(frame SOURCES frame.c timeline.c LINK hats_support)
