#include "cli/command.h"
#include "case.h"
#include "cli/output.h"

#include "result/view.h"
#include "json/access.h"

#include <stdio.h>

enum {
    REPLAYS = 100
};

static const char *const with_verify[] = {"verify", NULL};
static const char *const as_given[] = {NULL};

typedef struct {
    hats_verifier_program program;
    const char *const *leading;
    size_t passed;
    size_t failed;
} trial;

/* Whether the command wants the word "verify", as hats does, or stands for it, as hats-host does.
 */
static bool find_calling_form(trial *t, const json_t *cases, hats_error *error) {
    size_t i = 0;
    while (i + 1 < json_array_size(cases) &&
           hats_member_is(json_array_get(cases, i), "status", "ERROR")) {
        i++;
    }
    hats_verifier_answer answer;
    const bool ok = hats_verifier_ask(
        &t->program, as_given, json_object_get(json_array_get(cases, i), "args"), &answer, error);
    const hats_result_view result = hats_result_view_of(answer.output);
    const bool has_verdict = result.status.size > 0 && !hats_verdict_is_error(result.verdict);
    t->leading = has_verdict ? as_given : with_verify;
    json_decref(answer.output);
    return ok;
}

/* Each run is a process of its own, and all must give the case's one hash. */
static bool try_case(trial *t, const json_t *expected, const char *name, uint32_t runs,
                     hats_error *error) {
    hats_error why;
    bool holds = true;
    for (uint32_t run = 0; holds && run < runs; run++) {
        hats_verifier_answer answer;
        if (!hats_verifier_ask(&t->program, t->leading, json_object_get(expected, "args"), &answer,
                               error)) {
            return false;
        }
        holds = hats_case_holds(expected, &answer, &why);
        json_decref(answer.output);
    }
    if (holds && runs > 1) {
        hats_print_line("PASS  %s: %u replays, one hash", name, runs);
    } else {
        hats_print_line("%s  %s%s%s", holds ? "PASS" : "FAIL", name, holds ? "" : ": ",
                        holds ? "" : why.message);
    }
    t->passed += holds;
    t->failed += !holds;
    return true;
}

/* The walkthrough id that comes next after `after`, and its case; NULL if there is none. */
static const char *next_scenario(const json_t *cases, const char *after, const json_t **its_case) {
    const char *next = NULL;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *ids = json_object_get(json_array_get(cases, i), "walkthrough");
        for (size_t j = 0; j < json_array_size(ids); j++) {
            const char *id = json_string_value(json_array_get(ids, j));
            if (strcmp(id, after) > 0 && (next == NULL || strcmp(id, next) < 0)) {
                next = id;
                *its_case = json_array_get(cases, i);
            }
        }
    }
    return next;
}

static bool try_all(trial *t, const json_t *cases, hats_error *error) {
    bool ok = find_calling_form(t, cases, error);
    for (size_t i = 0; ok && i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i);
        ok = try_case(t, one, hats_member_text(one, "id"), 1, error);
    }
    const json_t *one = NULL;
    for (const char *id = ""; ok && (id = next_scenario(cases, id, &one)) != NULL;) {
        ok = try_case(t, one, id, strstr(id, "REPLAY") != NULL ? REPLAYS : 1, error);
    }
    return ok;
}

static int32_t conformance(const hats_arguments *arguments) {
    const char *directory = arguments->operands[0];
    const char *name = hats_flag_value(arguments, "cases");
    char path[8192];
    snprintf(path, sizeof path, "%s/%s", directory, name != NULL ? name : "cases.json");
    trial t = {0};
    hats_error error;
    json_t *cases = hats_cases_load(path, &error);
    const bool ok = cases != NULL &&
                    hats_verifier_program_open(&t.program, hats_flag_value(arguments, "command"),
                                               directory, &error) &&
                    try_all(&t, cases, &error);
    hats_verifier_program_close(&t.program);
    json_decref(cases);
    if (!ok) {
        return hats_complain(&error);
    }
    hats_print_line("%zu passed, %zu failed", t.passed, t.failed);
    return t.failed == 0 ? 0 : HATS_EXIT_REJECTED;
}

const hats_command hats_command_conformance = {
    .name = "conformance",
    .summary = "Run a set of conformance cases against this verifier or another",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Runs each case of DIR/cases.json in DIR, and then the walkthrough scenarios that the file "
        "marks, "
        "the last being 100 replays that must give one hash. Exits 0 if all hold and 1 if not.\n\n"
        "Another verifier is run as COMMAND --format json ARGS, with the word verify after COMMAND "
        "if it "
        "needs that, and must print a result like that of hats verify.",
    .flags =
        (const hats_flag[]){
            {.name = "command",
             .value_name = "COMMAND",
             .help = "the verifier to test (default: this one)"},
            {.name = "cases",
             .value_name = "NAME",
             .help = "the file in DIR to read (default cases.json)"},
            {0},
        },
    .examples = (const char *const[]){"hats conformance tests/data/conformance", NULL},
    .run = conformance,
};
