#include "machine.h"

#include "contents.h"

#include "result/members.h"

#include <stdlib.h>

enum {
    LONGEST_UNMARKED_CHANGE_MS = 5 * 60 * 1000 /* from one trail of a machine to the next */
};

typedef struct {
    const audit_question *question;
    uint32_t jobs;
    audit_copy *copies; /* those verified so far, whose results the problems point into */
    size_t copy_count;
    audit_problems problems;
    json_t *report;
    json_t *row;
} examination;

static bool remark(json_t *row, json_t *text) {
    return audit_add_once(json_object_get(row, HATS_RESULT_NOT_CHECKED), text);
}

static void report_missing(examination *self, const hats_trust_trail *entry, audit_span expected) {
    audit_problem problem = audit_problem_of(
        "TRAIL_MISSING", HATS_EXIT_PARTIAL,
        audit_problems_text(
            &self->problems,
            "The trust file expects the trail %s, and it is not among those that were given.",
            entry->origin));
    problem.state = AUDIT_MISSING;
    problem.span = expected;
    problem.origin = entry->origin;
    audit_problems_add(&self->problems, problem);
}

bool audit_has_part_in_period(const audit_question *question, const audit_found *found) {
    if (!question->trust.has_trails || found->name == NULL ||
        audit_spans_overlap(found->span, question->period)) {
        return true;
    }
    const hats_trust_trail *entry =
        hats_trust_find_trail(&question->trust, found->name, found->origin);
    return entry != NULL && !audit_span_is_empty(audit_expected_span(question, entry));
}

static void take_problems(examination *self, const audit_copy *copy) {
    for (size_t i = 0; i < audit_problem_count(&copy->problems); i++) {
        audit_problem problem = *audit_problem_at(&copy->problems, i);
        if (problem.code != NULL && problem.state == AUDIT_MISSING && problem.cure != AUDIT_FINAL &&
            copy->found->scope != NULL) {
            problem.message =
                audit_problems_text(&self->problems, "%s %s", problem.message, copy->found->scope);
        }
        audit_problems_add(&self->problems, problem);
    }
    self->problems.items.failed |= copy->problems.items.failed;
}

static bool remark_on_copies(examination *self, const audit_copy *copies, size_t count) {
    const audit_question *question = self->question;
    size_t partial = 0, passing = 0;
    for (size_t i = 0; i < count; i++) {
        partial += copies[i].exit_code == HATS_EXIT_PARTIAL;
        passing += copies[i].exit_code == HATS_EXIT_VERIFIED;
    }
    if (partial > 1 && passing == 0 &&
        !remark(
            self->row,
            json_string(
                "The exact numbers of lines: no one copy has them all, so they may be too low."))) {
        return false;
    }
    return count == 0 || question->request->checkpoints == NULL ||
           audit_checkpoints_of(question, copies[0].found->origin).count > 0 ||
           remark(self->row, json_string("That the trail agrees with what a witness has seen: the "
                                         "directory of checkpoints has none for it."));
}

/* `entry` may be NULL, or `count` 0. */
static bool examine_trail(examination *self, const hats_trust_trail *entry,
                          const audit_found *found, size_t count) {
    const audit_question *question = self->question;
    const audit_span expected = audit_expected_span(question, entry);
    audit_copy *copies = self->copies + self->copy_count;
    size_t verified = 0;
    bool is_judged = false, ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (!audit_has_part_in_period(question, &found[i])) {
            continue;
        }
        audit_copy *copy = &self->copies[self->copy_count++];
        *copy = (audit_copy){.found = &found[i], .expected = expected};
        verified++;
        ok = audit_copy_verify(copy, question, self->jobs);
        is_judged |= copy->trail != NULL;
    }
    if (!ok || (verified == 0 && (entry == NULL || audit_span_is_empty(expected)))) {
        return ok;
    }
    if (verified == 0) {
        report_missing(self, entry, expected);
    }
    audit_compare_copies(copies, verified);
    audit_join_copies(copies, verified, question);
    audit_problems_mark(&self->problems,
                        entry != NULL || !is_judged ? expected
                                                    : audit_span_within(expected, found[0].span),
                        is_judged ? AUDIT_ALLOWED_GAP : AUDIT_MISSING);
    for (size_t i = 0; i < verified; i++) {
        take_problems(self, &copies[i]);
    }
    return audit_describe_trail(self->row, question, entry, copies, verified) &&
           remark_on_copies(self, copies, verified);
}

static bool examine_trails(examination *self, const audit_machine *machine) {
    bool ok = true;
    for (size_t listed = 0, found = 0;
         ok && (listed < machine->listed_count || found < machine->found_count);) {
        int order = listed == machine->listed_count ? 1 : -1;
        if (listed < machine->listed_count && found < machine->found_count) {
            order = strcmp(machine->listed[listed].origin, machine->found[found].origin);
        }
        size_t count = 0;
        while (order >= 0 && found + count < machine->found_count &&
               strcmp(machine->found[found + count].origin, machine->found[found].origin) == 0) {
            count++;
        }
        ok = examine_trail(self, order <= 0 ? &machine->listed[listed] : NULL,
                           count > 0 ? &machine->found[found] : NULL, count);
        listed += order <= 0;
        found += count;
    }
    return ok;
}

/* The first time from `time` on at which a listed trail of the machine is expected, or is not. */
static int64_t next_change(const audit_machine *machine, int64_t time, bool is_expected) {
    int64_t next = is_expected ? INT64_MAX : time;
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < machine->listed_count; i++) {
            const hats_trust_trail *entry = &machine->listed[i];
            if (is_expected && entry->until > time && entry->since < next) {
                next = entry->since > time ? entry->since : time;
            } else if (!is_expected && entry->since <= next && entry->until > next) {
                next = entry->until;
                has_moved = true;
            }
        }
    }
    return next;
}

/* A pass must not seem to speak for a time in which the trust file asks nothing of the machine. */
static void note_unexpected_times(examination *self, const audit_machine *machine) {
    const audit_span period = self->question->period;
    for (int64_t time = next_change(machine, period.since, false);
         machine->listed_count > 0 && time < period.until;) {
        const int64_t end = next_change(machine, time, true);
        audit_problem problem = audit_problem_of(
            "TRAIL_NOT_EXPECTED", HATS_EXIT_VERIFIED,
            "The trust file expects no trail of this machine in this time, so none was missed.");
        problem.span = audit_span_within(period, (audit_span){time, end});
        if (time > period.since && end < period.until && end - time > LONGEST_UNMARKED_CHANGE_MS) {
            problem.state = AUDIT_EXCUSED_GAP;
        }
        audit_problems_add(&self->problems, problem);
        time = end < period.until ? next_change(machine, end, false) : end;
    }
}

static bool conclude_row(examination *self) {
    const audit_grid *grid = &self->question->grid;
    audit_state *cells = hats_arena_array(&self->problems.arena, grid->count, sizeof *cells);
    int32_t exit_code = HATS_EXIT_VERIFIED;
    if (cells == NULL) {
        return false;
    }
    for (size_t i = 0; i < audit_problem_count(&self->problems); i++) {
        const audit_problem *problem = audit_problem_at(&self->problems, i);
        audit_grid_mark(grid, cells, problem->span, problem->state);
        exit_code = hats_worse_exit_code(exit_code, problem->exit_code);
    }
    return json_object_set_new(self->row, HATS_RESULT_STATUS,
                               json_string(hats_status_of_exit_code(exit_code))) == 0 &&
           json_object_set_new(self->row, "cells", audit_cells_value(grid, cells)) == 0 &&
           json_object_set(self->report, "row", self->row) == 0;
}

static bool examine_named(examination *self, const audit_machine *machine) {
    self->row =
        json_pack("{ss sn sn si s[] s[] si s[] s[] s[] s[] s[]}", "name", machine->name,
                  HATS_RESULT_STATUS, "cells", "lines", 0, "trails", "sources", "sources_omitted",
                  0, HATS_FACT_RULES, "erasures", "excuses", "events", HATS_RESULT_NOT_CHECKED);
    if (self->row == NULL || !examine_trails(self, machine)) {
        return false;
    }
    if (json_array_size(json_object_get(self->row, "trails")) == 0) {
        return true;
    }
    note_unexpected_times(self, machine);
    return conclude_row(self);
}

/* The run says best what is wrong with it. */
static bool examine_nameless(examination *self, const audit_found *found) {
    audit_copy *copy = &self->copies[self->copy_count++];
    *copy = (audit_copy){.found = found};
    const bool ok = audit_copy_verify(copy, self->question, self->jobs);
    take_problems(self, copy);
    return ok;
}

json_t *audit_machine_examine(const audit_machine *machine, const audit_question *question,
                              uint32_t jobs) {
    examination self = {.question = question,
                        .jobs = jobs,
                        .copies = calloc(machine->found_count + 1, sizeof *self.copies),
                        .report =
                            json_pack("{s[] s[]}", HATS_RESULT_FAILURES, HATS_RESULT_WARNINGS)};
    const bool ok = self.copies != NULL && self.report != NULL &&
                    (machine->name != NULL ? examine_named(&self, machine)
                                           : examine_nameless(&self, machine->found)) &&
                    audit_problems_report(&self.problems, machine->name, self.report);
    for (size_t i = 0; i < self.copy_count; i++) {
        audit_copy_free(&self.copies[i]);
    }
    free(self.copies);
    audit_problems_free(&self.problems);
    json_decref(self.row);
    if (!ok) {
        json_decref(self.report);
    }
    return ok ? self.report : NULL;
}
