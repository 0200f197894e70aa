hats_program(baseline bench SOURCES baseline.c LINK hats_bundle PkgConfig::JANSSON)
hats_program(hash_only bench SOURCES hash_only.c LINK hats_openssl)
hats_program(reading_parts bench SOURCES reading_parts.c LINK hats_bundle)
