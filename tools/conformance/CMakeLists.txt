hats_library(conformance SOURCES case.c verifier.c LINK hats_base hats_host hats_result)
hats_commands(conformance SOURCES command.c LINK hats_conformance)
