#include "problems.h"

#include "result/members.h"
#include "json/build.h"
#include "json/tree.h"

#include <hats/hats.h>
#include <stdlib.h>

enum {
    MOST_OF_A_CODE = 100 /* for one machine; the last stands for all that follow */
};

void audit_problems_add(audit_problems *list, audit_problem problem) {
    hats_buffer_append(&list->items, &problem, sizeof problem);
}

void audit_problems_mark(audit_problems *list, audit_span span, audit_state state) {
    audit_problems_add(list, (audit_problem){.state = state, .span = span});
}

const char *audit_problems_text(audit_problems *list, const char *format, ...) {
    hats_buffer text = {0};
    va_list values;
    va_start(values, format);
    hats_buffer_vprintf(&text, format, values);
    va_end(values);
    const char *kept = text.failed ? NULL : hats_arena_text(&list->arena, hats_buffer_text(&text));
    hats_buffer_free(&text);
    list->items.failed |= kept == NULL;
    return kept != NULL ? kept : "";
}

void audit_problems_free(audit_problems *list) {
    hats_buffer_free(&list->items);
    hats_arena_free(&list->arena);
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

static int compare_texts(const char *a, const char *b) {
    return strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

static int first_of(const int *orders, size_t count) {
    size_t i = 0;
    while (i + 1 < count && orders[i] == 0) {
        i++;
    }
    return orders[i];
}

static int compare_kinds(const audit_problem *a, const audit_problem *b) {
    const int orders[] = {compare_texts(a->code, b->code), compare_texts(a->origin, b->origin),
                          compare_numbers(a->exit_code, b->exit_code),
                          compare_numbers(a->is_of_rule, b->is_of_rule),
                          compare_numbers(a->state, b->state)};
    return first_of(orders, HATS_COUNT(orders));
}

static int compare_places(const audit_problem *a, const audit_problem *b) {
    const int orders[] = {compare_numbers(a->span.since, b->span.since),
                          compare_numbers(a->span.until, b->span.until),
                          compare_numbers(a->first_segment, b->first_segment),
                          compare_texts(a->message, b->message)};
    return first_of(orders, HATS_COUNT(orders));
}

/* Both compare pointers into the list, whose own order settles ties. */
static int compare_by_kind(const void *left, const void *right) {
    const audit_problem *a = *(audit_problem *const *)left, *b = *(audit_problem *const *)right;
    const int orders[] = {compare_kinds(a, b), compare_places(a, b), (a > b) - (a < b)};
    return first_of(orders, HATS_COUNT(orders));
}

static int compare_by_time(const void *left, const void *right) {
    const audit_problem *a = *(audit_problem *const *)left, *b = *(audit_problem *const *)right;
    return a->span.since != b->span.since ? compare_numbers(a->span.since, b->span.since)
                                          : compare_by_kind(left, right);
}

static void absorb(audit_problem *into, const audit_problem *next) {
    into->span = audit_span_around(into->span, next->span);
    into->count += next->count;
    if (into->first_segment != AUDIT_NO_SEGMENT && next->last_segment > into->last_segment) {
        into->last_segment = next->last_segment;
    }
}

/* The findings of a rule are each about one line, and gaps are each a fact of their own. */
static bool continues(const audit_problem *before, const audit_problem *next) {
    return !next->is_of_rule && before->first_segment != AUDIT_NO_SEGMENT &&
           next->first_segment != AUDIT_NO_SEGMENT && next->state != AUDIT_DOWN &&
           next->exit_code != HATS_EXIT_VERIFIED && compare_texts(before->path, next->path) == 0 &&
           next->first_segment <= before->last_segment + 1;
}

/* Returns how many are left. */
static size_t combine(audit_problem **sorted, size_t count) {
    size_t kept = 0, of_kind = 0;
    audit_problem previous = {0}; /* as it was before it took in others */
    for (size_t i = 0; i < count; i++) {
        audit_problem *next = sorted[i];
        const bool is_of_kind = kept > 0 && compare_kinds(sorted[kept - 1], next) == 0;
        if (is_of_kind && compare_places(&previous, next) == 0 &&
            compare_texts(previous.path, next->path) != 0) {
            continue;
        }
        previous = *next;
        if (is_of_kind && (of_kind == MOST_OF_A_CODE || continues(sorted[kept - 1], next))) {
            absorb(sorted[kept - 1], next);
        } else {
            of_kind = is_of_kind ? of_kind + 1 : 1;
            sorted[kept++] = next;
        }
    }
    return kept;
}

static const char *severity_of(const audit_problem *problem) {
    switch (problem->exit_code) {
    case HATS_EXIT_VERIFIED:
        return HATS_SEVERITY_WARNING;
    case HATS_EXIT_PARTIAL:
        return HATS_SEVERITY_UNDECIDED;
    case HATS_EXIT_REJECTED:
        return HATS_SEVERITY_FAILURE;
    default:
        return problem->exit_code == HATS_EXIT_ERROR ? "error" : "fault";
    }
}

static json_t *segment_or_null(int64_t number) {
    return number != AUDIT_NO_SEGMENT ? json_integer(number) : json_null();
}

static json_t *value_of(const audit_problem *problem, const char *machine) {
    const bool has_time = !audit_span_is_empty(problem->span);
    return json_pack("{ss ss ss? ss? so so so ss? sb sI so so so so sO?}", HATS_RESULT_ERROR_CODE,
                     problem->code, HATS_RESULT_SEVERITY, severity_of(problem), "machine", machine,
                     "state", audit_state_name(problem->state), "since",
                     has_time ? audit_time_value(problem->span.since) : json_null(), "until",
                     has_time ? audit_time_value(problem->span.until) : json_null(),
                     HATS_RESULT_MESSAGE, hats_json_tree_string_or_null(problem->message), "remedy",
                     audit_remedy_of(problem), "is_rule", problem->is_of_rule, "count",
                     (json_int_t)problem->count, "first_segment",
                     segment_or_null(problem->first_segment), "last_segment",
                     segment_or_null(problem->last_segment), "origin",
                     hats_json_tree_string_or_null(problem->origin), "path",
                     hats_json_tree_string_or_null(problem->path), "log",
                     json_object_get(problem->finding, "log"));
}

bool audit_problems_report(audit_problems *list, const char *machine, json_t *report) {
    audit_problem **sorted =
        hats_arena_array(&list->arena, audit_problem_count(list), sizeof *sorted);
    size_t count = 0;
    if (sorted == NULL || list->items.failed) {
        return false;
    }
    for (size_t i = 0; i < audit_problem_count(list); i++) {
        if (audit_problem_at(list, i)->code != NULL) {
            sorted[count++] = audit_problem_at(list, i);
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_by_kind);
    count = combine(sorted, count);
    qsort(sorted, count, sizeof *sorted, compare_by_time);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const bool is_warning = sorted[i]->exit_code == HATS_EXIT_VERIFIED;
        json_t *array =
            json_object_get(report, is_warning ? HATS_RESULT_WARNINGS : HATS_RESULT_FAILURES);
        ok = json_array_append_new(array, value_of(sorted[i], machine)) == 0;
    }
    return ok;
}
