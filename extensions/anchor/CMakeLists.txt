hats_plugin(anchor SOURCES anchor.c bundle.c findings.c trail.c LINK hats_anchor_files hats_trail)
hats_declare()
