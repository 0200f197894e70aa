/* A comparison of a log entry's member with a constant, such as `amount_cents <= 50000`. */
#ifndef HATS_RULES_CONDITION_H
#define HATS_RULES_CONDITION_H

#include "decimal.h"
#include "json/pointer.h"

typedef struct {
    const char *member; /* as written */
    const char *test;   /* the operator and the constant, as written */
    uint32_t accepts;   /* a bit for each of less, equal and greater */
    hats_json_type type;
    hats_bytes text; /* of a string, in NFC where it has that form */
    hats_decimal number;
    size_t slot; /* the caller's: where it finds the member's value */
} hats_condition;

/* Everything lives in `arena`. Errors carry no position. */
HATS_MUST_USE bool hats_condition_parse(const char *text, hats_arena *arena,
                                        hats_condition *condition, hats_error *error);

typedef enum {
    HATS_UNSETTLED,
    HATS_HOLDS,
    HATS_DOES_NOT_HOLD,
} hats_truth;

/* Unsettled unless the value was found and has the constant's type; anything compares with null. */
hats_truth hats_condition_test(const hats_condition *condition, const hats_pointer_value *value);

#endif
