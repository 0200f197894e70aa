#include "condition.h"

#include "base/escape.h"
#include "canon/text.h"

#include <stdlib.h>

#define EXAMPLE "such as amount_cents <= 50000"

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4
};

static const struct {
    const char *spelling;
    uint32_t accepts;
} operators[] = {
    {"==", EQUAL}, {"!=", LESS | GREATER}, {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
    {"<", LESS},   {">", GREATER},
};

static hats_bytes trim(hats_bytes text) {
    while (hats_take_one_of(&text, " \t\n") != 0) {
    }
    while (text.size > 0 && strchr(" \t\n", text.data[text.size - 1]) != NULL) {
        text.size--;
    }
    return text;
}

static hats_bytes normalised(hats_bytes text, char room[HATS_TEXT_MAX + 1]) {
    return hats_text_normalise(text, room) == NULL ? hats_bytes_of(room) : text;
}

static bool keep_text(hats_bytes text, hats_arena *arena, hats_condition *condition,
                      hats_error *error) {
    char room[HATS_TEXT_MAX + 1];
    text = normalised(text, room);
    condition->type = HATS_JSON_STRING;
    condition->text =
        (hats_bytes){(const uint8_t *)hats_arena_copy(arena, text.data, text.size), text.size};
    return condition->text.data != NULL || hats_out_of_memory(error);
}

static bool parse_quoted(hats_bytes text, hats_arena *arena, hats_condition *condition,
                         hats_error *error) {
    hats_json_reader *json = hats_json_new(&(hats_json_options){0});
    if (json == NULL) {
        return hats_out_of_memory(error);
    }
    hats_json_start_bytes(json, text);
    hats_json_token token;
    const bool ok = hats_json_next(json, &token, error) &&
                    keep_text(token.text, arena, condition, error) &&
                    hats_json_next(json, &token, error);
    hats_json_free(json);
    return ok || (!error->is_fault &&
                  hats_fail(error, "%s is not one JSON string", hats_excerpt(text).text));
}

static bool is_word(hats_bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = hats_ascii_lower(text.data[i]);
        if ((c < 'a' || c > 'z') && (i == 0 || strchr("0123456789_-.", c) == NULL)) {
            return false;
        }
    }
    return text.size > 0;
}

static bool parse_constant(hats_bytes text, hats_arena *arena, hats_condition *condition,
                           hats_error *error) {
    static const struct {
        const char *spelling;
        hats_json_type type;
    } literals[] = {{"true", HATS_JSON_TRUE}, {"false", HATS_JSON_FALSE}, {"null", HATS_JSON_NULL}};
    if (hats_decimal_parse(text, &condition->number)) {
        condition->type = HATS_JSON_NUMBER;
        return llabs(condition->number.exponent) <= HATS_DECIMAL_MAX_EXPONENT ||
               hats_fail(error, "the exponent of %s is too large", hats_excerpt(text).text);
    }
    if (condition->accepts != EQUAL && condition->accepts != (LESS | GREATER)) {
        return hats_fail(error,
                         "only numbers have an order, and \"%s\" is not one; write it as 50000 "
                         "or 499.95, without separators or units",
                         hats_excerpt(text).text);
    }
    for (size_t i = 0; i < HATS_COUNT(literals); i++) {
        if (hats_bytes_is_any_case(text, literals[i].spelling)) {
            condition->type = literals[i].type;
            return true;
        }
    }
    if (hats_bytes_start_with(text, "\"")) {
        return parse_quoted(text, arena, condition, error);
    }
    if (!is_word(text)) {
        return hats_fail(error,
                         "\"%s\" is not a number, a word, true, false or null; put other text in "
                         "double quotes, and several comparisons in a list",
                         hats_excerpt(text).text);
    }
    return keep_text(text, arena, condition, error);
}

bool hats_condition_parse(const char *text, hats_arena *arena, hats_condition *condition,
                          hats_error *error) {
    const size_t split = strcspn(text, "<>=!");
    const hats_bytes member = trim((hats_bytes){(const uint8_t *)text, split});
    const hats_bytes test = trim(hats_bytes_of(text + split));
    *condition = (hats_condition){.member = hats_arena_copy(arena, member.data, member.size),
                                  .test = hats_arena_copy(arena, test.data, test.size)};
    if (condition->member == NULL || condition->test == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; member.size > 0 && i < HATS_COUNT(operators); i++) {
        if (hats_bytes_start_with(test, operators[i].spelling)) {
            condition->accepts = operators[i].accepts;
            return parse_constant(
                trim(hats_bytes_of(condition->test + strlen(operators[i].spelling))), arena,
                condition, error);
        }
    }
    return hats_fail(
        error, "\"%s\" is not a comparison " EXAMPLE "; the operators are ==, !=, <, <=, > and >=",
        hats_excerpt(hats_bytes_of(text)).text);
}

static bool is_bool(hats_json_type type) {
    return type == HATS_JSON_TRUE || type == HATS_JSON_FALSE;
}

/* LESS, EQUAL or GREATER, where unequal values without an order are LESS; 0 for a wrong type. */
static uint32_t relate(const hats_condition *condition, const hats_pointer_value *value) {
    if (condition->type == HATS_JSON_NULL || (is_bool(condition->type) && is_bool(value->type))) {
        return value->type == condition->type ? EQUAL : LESS;
    }
    if (value->type != condition->type) {
        return 0;
    }
    if (value->type == HATS_JSON_STRING) {
        char room[HATS_TEXT_MAX + 1];
        return hats_bytes_equal(normalised(value->text, room), condition->text) ? EQUAL : LESS;
    }
    hats_decimal number;
    if (!hats_decimal_parse(value->text, &number)) {
        return 0;
    }
    return 1U << (hats_decimal_compare(&number, &condition->number) + 1);
}

hats_truth hats_condition_test(const hats_condition *condition, const hats_pointer_value *value) {
    const uint32_t relation = value->outcome == HATS_POINTER_FOUND ? relate(condition, value) : 0;
    if (relation == 0) {
        return HATS_UNSETTLED;
    }
    return (condition->accepts & relation) != 0 ? HATS_HOLDS : HATS_DOES_NOT_HOLD;
}
