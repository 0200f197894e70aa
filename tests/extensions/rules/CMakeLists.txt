hats_needs(RULES)
hats_unit_test(rules_decimal SOURCES test_decimal.c LINK hats_rules)
hats_script_tests(rules)
hats_fuzz_target(rules SEEDS seeds SOURCES fuzz_rules.c LINK hats_rules)
