/* Rules, as read from YAML. See docs/guides/rules.md. */
#ifndef HATS_RULES_RULES_H
#define HATS_RULES_RULES_H

#include "actions.h"
#include "condition.h"
#include "plugins/support/bridge.h"

/* Starts the code of every user's rule, and no code of ours. */
#define HATS_RULE_PREFIX "RULE_"

enum {
    HATS_MAX_RULES = 256,
    HATS_MAX_RULE_MEMBERS = 256, /* different members of entries, in all rules together */
    HATS_MAX_CONDITIONS = 64,    /* in one list */
};

typedef enum {
    HATS_RULE_ALLOW,
    HATS_RULE_FORBID,
    HATS_RULE_BEFORE,
    HATS_RULE_FIRST,
    HATS_RULE_LAST,
    HATS_RULE_COUNT,
    HATS_RULE_MAX_GAP,
    HATS_RULE_MAX_AGE,
    HATS_RULE_MAX_LAST_AGE,
    HATS_RULE_REQUIRE,
    HATS_RULE_KINDS
} hats_rule_kind;

typedef struct {
    hats_condition *items;
    size_t count;
} hats_conditions;

typedef struct {
    const char *member; /* as written; NULL to take the node's own action or time */
    size_t slot;        /* in the rule set's pointers */
} hats_rule_source;

typedef struct {
    const char *code; /* with HATS_RULE_PREFIX */
    const char *message;
    const char *expected; /* the demand in a few words, for findings */
    hats_rule_kind kind;
    bool is_over_entries;
    hats_rule_source action;
    hats_rule_source time;

    /* Which nodes or entries it looks at; each may be empty. */
    hats_actions only;
    hats_conditions when;

    hats_actions actions; /* for `before`, those that come earlier */
    hats_actions later;
    hats_conditions required;
    uint64_t least;
    uint64_t most; /* a count, or milliseconds */
} hats_rule;

/* Starts as {0}; release `arena`. */
typedef struct {
    hats_rule rules[HATS_MAX_RULES];
    size_t count;
    hats_pointer pointers[HATS_MAX_RULE_MEMBERS];
    const char *pointer_texts[HATS_MAX_RULE_MEMBERS];
    size_t pointer_count;
    hats_arena arena;
} hats_rule_set;

/* Each adds at least one rule, or fails. Errors carry a line but no file name. */
HATS_MUST_USE bool hats_rules_add(hats_rule_set *set, const hats_value *list, hats_error *error);
HATS_MUST_USE bool hats_rules_add_file(hats_rule_set *set, hats_bytes text, hats_error *error);

#endif
