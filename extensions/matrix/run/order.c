/* File names are not signed, so a gap in their numbers is only the first sign of a missing message.
 * What a forger cannot mend is the chain of causation ids, and the kinds that a run needs. */
#include "run.h"

#include "extensions/matrix/store/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

#define MISSING "MATRIX_RUN_INCOMPLETE"
#define MISPLACED "MATRIX_RUN_DISORDERED"

enum {
    COMPILED = 1,
    ACCEPTED = 2,
    PLANNED = 4,
    ENDED = 8,
};

typedef struct {
    const char *kind;
    bool is_step; /* outside the lifecycle, and so not bound to name the message before it */
    uint32_t needs;
    uint32_t reaches;
} kind_rule;

static kind_rule rule_for(hats_bytes kind) {
    static const kind_rule rules[] = {
        {"intent.compiled", false, 0, COMPILED},
        {"intent.accept", false, COMPILED, ACCEPTED},
        {"plan.proposed", false, COMPILED | ACCEPTED, PLANNED},
        {"intent.attest", false, COMPILED | ACCEPTED | PLANNED, ENDED},
        {"intent.fail", false, 0, ENDED},
        {"intent.cancel", false, 0, ENDED},
        {"plan.step", true, PLANNED, 0},
        {"plan.output", true, PLANNED, 0},
        {"intent.dispatch", true, 0, 0},
        {"policy.gate", true, 0, 0},
        {"policy.gate.resolve", true, 0, 0},
    };
    for (size_t i = 0; i < HATS_COUNT(rules); i++) {
        if (hats_bytes_is(kind, rules[i].kind)) {
            return rules[i];
        }
    }
    return (kind_rule){NULL, false, 0, 0};
}

static hats_rc report(const hats_matrix_run *run, const hats_run_message *message,
                      uint32_t severity, const char *code, const char *field, const char *text) {
    return hats_report(run->stage, (hats_finding){.severity = severity,
                                                  .code = code,
                                                  .record = &message->record,
                                                  .field = field,
                                                  .message = text,
                                                  .flags = HATS_FINDING_LATE});
}

static bool is_file_of_kind(hats_bytes in_name, hats_bytes kind) {
    bool is_same = in_name.size == kind.size;
    for (size_t i = 0; is_same && i < kind.size; i++) {
        is_same = in_name.data[i] == (kind.data[i] == '.' ? '-' : kind.data[i]);
    }
    return is_same;
}

static hats_rc check_file_names(const hats_matrix_run *run) {
    uint64_t expected = 1;
    for (size_t i = 0; i < run->count; i++) {
        const hats_run_message *m = &run->messages[i];
        uint64_t number;
        hats_bytes kind;
        if (!hats_run_file_number(m->file, &number, &kind)) {
            continue;
        }
        if (number > expected) {
            HATS_TRY(report(run, m, HATS_FAILURE, MISSING, "file",
                            hats_phrase("Message %04" PRIu64 " is missing: the next file is %s.",
                                        expected, hats_shown(m->file).text)
                                .text));
        } else if (number < expected) {
            HATS_TRY(report(run, m, HATS_FAILURE, MISPLACED, "file",
                            "Files count from 0001, and this one's number is taken."));
        }
        if (!m->record.is_malformed && !is_file_of_kind(kind, m->kind)) {
            HATS_TRY(report(
                run, m, HATS_FAILURE, MISPLACED, "kind",
                hats_phrase("The file's name does not fit its message, which is of the kind %s.",
                            hats_shown(m->kind).text)
                    .text));
        }
        expected = number + 1;
    }
    return HATS_OK;
}

static int by_id(const void *left, const void *right) {
    return hats_bytes_compare((*(const hats_run_message *const *)left)->id,
                              (*(const hats_run_message *const *)right)->id);
}

static int by_id_then_place(const void *left, const void *right) {
    const hats_run_message *a = *(const hats_run_message *const *)left;
    const hats_run_message *b = *(const hats_run_message *const *)right;
    const int order = by_id(left, right);
    return order != 0 ? order : (a > b) - (a < b);
}

/* `sorted` is by id, and `lifecycle` is the last lifecycle message before `m`, or NULL. */
static hats_rc check_cause(const hats_matrix_run *run, const hats_run_message *const *sorted,
                           const hats_run_message *m, const hats_run_message *lifecycle) {
    const bool is_step = rule_for(m->kind).is_step;
    if (m->cause.size == 0) {
        return is_step || lifecycle == NULL
                   ? HATS_OK
                   : report(run, m, HATS_FAILURE, MISPLACED, "causation_id",
                            "It names no message before it, yet it is not the run's first.");
    }
    const hats_run_message sought = {.id = m->cause};
    const hats_run_message *key = &sought;
    const hats_run_message *const *cause = bsearch(&key, sorted, run->count, sizeof *sorted, by_id);
    if (cause == NULL) {
        return report(run, m, is_step ? HATS_UNDECIDED : HATS_FAILURE, MISSING, "causation_id",
                      hats_phrase("The message that it follows, %s, is not in the run.",
                                  hats_shown(m->cause).text)
                          .text);
    }
    if (*cause >= m || (!is_step && lifecycle != NULL && *cause < lifecycle)) {
        return report(run, m, HATS_FAILURE, MISPLACED, "causation_id",
                      "The message that it follows is not the one before it.");
    }
    return HATS_OK;
}

static hats_rc check_links(hats_matrix_run *run) {
    const hats_run_message **sorted = hats_arena_array(&run->arena, run->count, sizeof *sorted);
    if (sorted == NULL) {
        return hats_stage_out_of_memory(run->stage);
    }
    for (size_t i = 0; i < run->count; i++) {
        sorted[i] = &run->messages[i];
    }
    qsort(sorted, run->count, sizeof *sorted, by_id_then_place);
    const hats_run_message *lifecycle = NULL;
    for (size_t i = 0; i < run->count; i++) {
        if (i > 0 && sorted[i]->id.size > 0 && by_id(&sorted[i - 1], &sorted[i]) == 0) {
            HATS_TRY(report(run, sorted[i], HATS_FAILURE, MISPLACED, "id",
                            "An earlier message has the same id."));
        }
        const hats_run_message *m = &run->messages[i];
        if (!m->record.is_malformed) {
            HATS_TRY(check_cause(run, sorted, m, lifecycle));
            lifecycle = rule_for(m->kind).is_step ? lifecycle : m;
        }
    }
    return HATS_OK;
}

static hats_rc check_lifecycle(const hats_matrix_run *run) {
    uint32_t reached = 0;
    for (size_t i = 0; i < run->count; i++) {
        const hats_run_message *m = &run->messages[i];
        const kind_rule rule = rule_for(m->kind);
        const uint32_t lacking = rule.needs & ~reached;
        if (lacking != 0) {
            HATS_TRY(report(
                run, m, HATS_FAILURE, MISSING, "kind",
                hats_phrase("No %s comes before it.", (lacking & COMPILED) != 0 ? "intent.compiled"
                                                      : (lacking & ACCEPTED) != 0 ? "intent.accept"
                                                                                  : "plan.proposed")
                    .text));
        }
        if ((reached & ENDED) != 0 && !rule.is_step) {
            HATS_TRY(report(run, m, HATS_FAILURE, MISPLACED, "kind", "The run had already ended."));
        }
        reached |= rule.needs | rule.reaches;
    }
    if ((reached & ENDED) != 0) {
        return HATS_OK;
    }
    return report(run, &run->messages[run->count - 1],
                  run->may_be_in_progress ? HATS_UNDECIDED : HATS_FAILURE, MISSING, "kind",
                  "The run stops here, with no intent.attest, intent.fail or intent.cancel: its "
                  "last message is missing, or it had not finished.");
}

hats_rc hats_run_check_order(hats_matrix_run *run) {
    if (run->count == 0) {
        return HATS_OK;
    }
    HATS_TRY(check_file_names(run));
    HATS_TRY(check_links(run));
    return check_lifecycle(run);
}
