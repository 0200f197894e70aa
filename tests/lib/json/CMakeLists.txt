hats_unit_test(json SOURCES test_json.c compare.c LINK hats_json PkgConfig::JANSSON)
hats_unit_test(json_tree SOURCES test_tree.c LINK hats_json_tree)
hats_fuzz_target(json SEEDS seeds SOURCES fuzz_json.c compare.c LINK hats_json PkgConfig::JANSSON)
