/* Holds one rule against the nodes or entries of a bundle, in their order and in constant memory.
 */
#ifndef HATS_RULES_JUDGE_H
#define HATS_RULES_JUDGE_H

#include "base/escape.h"
#include "rules.h"

/* Where a log entry is. */
typedef struct {
    uint64_t line;            /* 0 for a node */
    const hats_value *source; /* in a trail; else NULL */
    int64_t time;             /* with `source`: when it was recorded */
} hats_rule_place;

/* A node, or a log entry with the node that covers it. */
typedef struct {
    const hats_record *record;
    const char *action; /* the node's; NULL where that does not tell what was done */
    int64_t time;       /* the node's, or that of a trail's line */
    bool has_time;      /* false where that does not tell when it was done */
    bool is_span;
    hats_rule_place place;
    const hats_pointer_value *values; /* an entry's, by slot */
} hats_rule_item;

/* Starts as zeros, with the first two members set. */
typedef struct {
    hats_stage *stage;
    const hats_rule *rule;
    uint64_t examined; /* items that the rule looked at */
    uint64_t failures;
    uint64_t undecided;

    /* What could not be seen may be just what the rule asks for, so it rules out some failures. */
    bool has_blind_spot;
    bool is_after_blind_spot; /* one lies after the last item examined */
    bool has_unseen_past;     /* the items are a trail's, and not from its start */
    bool has_said_hidden;
    bool has_said_case;
    bool has_seen_earlier; /* for `before` */
    bool has_seen_later;

    /* Of the last item examined. */
    hats_record last_record;
    hats_phrase_text last_place; /* only for the kinds of rule that are about the last */
    int64_t last_time;
    bool is_last_action_wanted;
    hats_excerpt_text last_action;
} hats_rule_judge;

HATS_MUST_USE hats_rc hats_judge_item(hats_rule_judge *judge, const hats_rule_item *item);

/* Notes that items may lie here which the rule cannot see. Report why with the next function. */
void hats_judge_blind_spot(hats_rule_judge *judge);

/* Reports that the rule cannot pass. `record` may be NULL, and `reason` has no final stop. */
HATS_MUST_USE hats_rc hats_judge_undecided(hats_rule_judge *judge, const char *code,
                                           const hats_record *record, const char *reason);

/* Decides what needs the whole bundle. */
HATS_MUST_USE hats_rc hats_judge_finish(hats_rule_judge *judge);

#endif
