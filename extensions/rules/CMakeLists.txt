hats_feature(RULES "the rules stage")

hats_library(rules
  SOURCES actions.c decimal.c entry.c key.c
          parse/condition.c parse/demand.c parse/rule.c parse/values.c
          judge/actions.c judge/conditions.c judge/engine.c judge/findings.c judge/items.c
          judge/matching.c judge/members.c judge/pairs.c judge/slips.c judge/text.c
          judge/times.c judge/totals.c
  LINK hats_support hats_log hats_regex hats_trail hats_yaml)

hats_plugin(rules SOURCES stage.c node_time.c LINK hats_rules)
hats_ship_files(${HATS_CONF_DIR} rules.yaml)
hats_declare()

# A module, so that a plain verify does not load PCRE2.
hats_commands(rules SOURCES command.c)
hats_command_module(rules-test SOURCES command_test.c LINK hats_json_tree hats_rules)
