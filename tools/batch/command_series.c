#include "command_series.h"

#include "cli/output.h"
#include "command_settings.h"
#include "command_workers.h"

#include "base/escape.h"
#include "base/hex.h"
#include "base/pipe.h"
#include "canon/time.h"
#include "result/members.h"
#include "tools/report/remarks.h"
#include "tools/report/saved.h"
#include "json/access.h"
#include "json/tree.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct member {
    const char *path;
    json_t *result;
    hats_result_view view;
    json_t
        *without_log; /* the result without the log, if that may be why it is an error; or NULL */
    hats_result_view links; /* of that if there is one, and else of `result` */
    const char *hash;       /* its content_hash, or "" if it could not be read */
    const char *created_at;
    char previous[128]; /* in lower case, or "" */
    struct member *parent;
    struct member *next;
    bool is_placed;
} member;

typedef struct {
    const hats_session *session;
    const hats_plan *plan;
    member *members;
    size_t count;
    member **order; /* oldest first, as far as the links tell */
    size_t placed;
    json_t *failures;
    json_t *warnings;
    json_t *not_checked;
    int32_t exit_code;
    bool is_out_of_memory;
} series;

static void worsen(series *s, int32_t exit_code) {
    s->exit_code = hats_worse_exit_code(s->exit_code, exit_code);
}

/* `effect` is the exit code that it brings about. Takes over `message`. */
static void report(series *s, int32_t effect, const char *code, const char *field,
                   json_t *message) {
    const char *severity = effect == HATS_EXIT_VERIFIED  ? HATS_SEVERITY_WARNING
                           : effect == HATS_EXIT_PARTIAL ? HATS_SEVERITY_UNDECIDED
                                                         : HATS_SEVERITY_FAILURE;
    json_t *finding = hats_finding_new(severity, code, "series", field, message);
    s->is_out_of_memory |=
        json_array_append_new(effect == HATS_EXIT_VERIFIED ? s->warnings : s->failures, finding) !=
        0;
    worsen(s, effect);
}

static void report_broken(series *s, json_t *message) {
    report(s, HATS_EXIT_REJECTED, "SERIES_BROKEN", "attributes.previous", message);
}

/* Takes over `text`. */
static void leave_unchecked(series *s, json_t *text) {
    s->is_out_of_memory |= json_array_append_new(s->not_checked, text) != 0;
}

/* An error says nothing of the bundle, whose place would then read as a gap. NULL if memory runs
 * out. */
static json_t *result_without_log(const series *s, const char *path) {
    hats_request request = s->session->request;
    hats_argument *others = calloc(request.argument_count, sizeof *others);
    if (others == NULL) {
        return NULL;
    }
    size_t count = 0;
    for (size_t i = 0; i < request.argument_count; i++) {
        if (&request.arguments[i] != s->plan->logs) {
            others[count++] = request.arguments[i];
        }
    }
    request.arguments = others;
    request.argument_count = count;
    hats_result *result = hats_context_verify(s->session->context, path, &request);
    json_t *value = hats_result_value(result);
    hats_result_free(result);
    free(others);
    return value;
}

static bool take_member(void *context, const hats_prepared *item, hats_error *error) {
    series *s = context;
    const char *path = s->plan->inputs.items[s->count].path;
    member *m = &s->members[s->count++];
    m->result = json_incref(item->result);
    m->view = hats_result_view_of(m->result);
    m->path = hats_view_text(m->view.input);
    worsen(s, (int32_t)m->view.exit_code);
    if (s->plan->logs != NULL && m->view.verdict == HATS_VERDICT_ERROR && hats_can_reopen(path) &&
        (m->without_log = result_without_log(s, path)) == NULL) {
        return hats_out_of_memory(error);
    }
    m->links = m->without_log != NULL ? hats_result_view_of(m->without_log) : m->view;
    m->hash = hats_view_text(m->links.content_hash);
    m->created_at = hats_view_text(m->links.created_at);
    const char *previous = hats_member_text(m->links.attributes, "previous");
    uint8_t hash[32];
    (void)snprintf(m->previous, sizeof m->previous, "%s",
                   hats_hex_decode(hats_bytes_of(previous), hash, sizeof hash)
                       ? hats_hex32(hash).text
                       : hats_excerpt(hats_bytes_of(previous)).text);
    return true;
}

/* By age, and so that the order in which they were named never shows. */
static int compare_members(const void *left, const void *right) {
    const member *a = left;
    const member *b = right;
    int order = strcmp(a->created_at, b->created_at);
    order = order != 0 ? order : strcmp(a->hash, b->hash);
    return order != 0 ? order : strcmp(a->path, b->path);
}

static int compare_hash_with_member(const void *hash, const void *m) {
    return strcmp(hash, (*(member *const *)m)->hash);
}

static int compare_by_hash(const void *a, const void *b) {
    return compare_hash_with_member((*(member *const *)a)->hash, b);
}

static bool is_repeat(const series *s, size_t i) {
    return i > 0 && strcmp(s->members[i].hash, s->members[i - 1].hash) == 0;
}

static void link_members(series *s) {
    member **by_hash = s->order;
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++) {
        member *m = &s->members[i];
        if (m->hash[0] != '\0' && is_repeat(s, i)) {
            report_broken(s, hats_json_tree_printf("duplicate: %s and %s are the same bundle",
                                                   m[-1].path, m->path));
        } else if (m->hash[0] != '\0') {
            by_hash[count++] = m;
        }
    }
    qsort(by_hash, count, sizeof *by_hash, compare_by_hash);
    for (size_t i = 0; i < s->count; i++) {
        member *m = &s->members[i];
        member **parent = is_repeat(s, i) ? NULL
                                          : bsearch(m->previous, by_hash, count, sizeof *by_hash,
                                                    compare_hash_with_member);
        m->parent = parent != NULL ? *parent : NULL;
        if (m->parent != NULL && m->parent->next != NULL) {
            report_broken(s,
                          hats_json_tree_printf("fork: %s and %s both follow %s",
                                                m->parent->next->path, m->path, m->parent->path));
        } else if (m->parent != NULL) {
            m->parent->next = m;
        }
    }
}

/* "" for the keys given by flag, which count as one signer; NULL if no trusted signer is known. The
 * name is the fact `signer` of a shipped stage. */
static const char *signer_of(const member *m) {
    for (size_t i = 0; i < json_array_size(m->links.stages); i++) {
        const hats_stage_view stage = hats_stage_at(m->links.stages, i);
        const char *name = hats_member_text(stage.facts, "signer");
        if (name[0] != '\0' && !stage.is_third_party) {
            return name;
        }
    }
    return m->links.answers[HATS_VIEW_TRUSTED].tone == HATS_TONE_GOOD ? "" : NULL;
}

static const char *in_words(const char *signer) {
    return signer[0] != '\0' ? signer : "a key that the trust file does not list";
}

/* The time of a result's first node, or false if it has none. */
static bool first_time_of(const member *m, hats_time_text *time) {
    const json_t *part = json_array_get(json_object_get(m->links.timeline, HATS_RESULT_PARTS), 0);
    const json_t *earliest = json_array_get(part, 2);
    *time = hats_time_format(json_integer_value(earliest));
    return json_is_integer(earliest);
}

/* A bundle with a node for each line may be dated by its first line, and so before the time at
 * which the lines before it were sealed. It is out of order only if it precedes those lines too. */
static bool is_dated_before(const member *m, const member *before) {
    hats_time_text start;
    if (strcmp(m->created_at, before->created_at) >= 0) {
        return false;
    }
    return !first_time_of(before, &start) || strcmp(m->created_at, start.text) < 0;
}

static void check_link(series *s, const member *before, const member *m) {
    if (!m->links.is_sealed) {
        report(s, HATS_EXIT_PARTIAL, "SERIES_LINK_UNSEALED", "seal",
               hats_json_tree_printf("%s has no seal, so nothing signed says that it follows %s",
                                     m->path, before->path));
    }
    const char *tenant_before = hats_view_text(before->links.tenant_id);
    const char *tenant = hats_view_text(m->links.tenant_id);
    if (strcmp(tenant_before, tenant) != 0) {
        report(s, HATS_EXIT_REJECTED, "SERIES_BROKEN", "tenant_id",
               hats_json_tree_printf("the tenant changes from %s in %s to %s in %s", tenant_before,
                                     before->path, tenant, m->path));
    }
    if (is_dated_before(m, before)) {
        report(s, HATS_EXIT_VERIFIED, "SERIES_TIME_REGRESSION", "created_at",
               hats_json_tree_printf("%s is dated %s, before the bundle that it follows, %s of %s",
                                     m->path, m->created_at, before->path, before->created_at));
    }
    /* As within one bundle, a second signer could have replaced the end of the first one's series.
     */
    const char *signer_before = signer_of(before);
    const char *signer = signer_of(m);
    if (signer_before != NULL && signer != NULL && strcmp(signer_before, signer) != 0) {
        report(s, HATS_EXIT_REJECTED, "SIGNER_MIXED", "signers",
               hats_json_tree_printf("the signer changes from %s in %s to %s in %s",
                                     in_words(signer_before), before->path, in_words(signer),
                                     m->path));
    } else if (!json_equal(before->links.signers, m->links.signers)) {
        report(s, HATS_EXIT_VERIFIED, "SERIES_KEY_CHANGED", "signers",
               hats_json_tree_printf("the signer's keys change between %s and %s", before->path,
                                     m->path));
    }
}

static void place_from(series *s, member *first) {
    for (member *m = first; m != NULL && !m->is_placed; m = m->next) {
        m->is_placed = true;
        s->order[s->placed++] = m;
        if (m->parent != NULL) {
            check_link(s, m->parent, m);
        }
    }
}

static void check_start(series *s, const member *m) {
    if (s->placed > 0 && m->previous[0] == '\0') {
        report_broken(s, hats_json_tree_printf("gap: %s does not follow %s, or any other bundle",
                                               m->path, s->order[s->placed - 1]->path));
    } else if (s->placed > 0) {
        const char *before = s->order[s->placed - 1]->path;
        report_broken(s, hats_json_tree_printf(
                             "gap: a bundle is missing between %s and %s, which follows the "
                             "content hash %s; or %s was appended to, or replaced, after "
                             "that link was made",
                             before, m->path, m->previous, before));
    } else if (m->previous[0] != '\0') {
        leave_unchecked(
            s, hats_json_tree_printf(
                   "The series starts earlier: %s follows a bundle that was not given.", m->path));
    }
}

static void check_series(series *s) {
    qsort(s->members, s->count, sizeof *s->members, compare_members);
    link_members(s);
    /* First each bundle that starts a series, then those after a gap, and then all the rest. */
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < s->count; i++) {
            member *m = &s->members[i];
            if (m->hash[0] != '\0' && !is_repeat(s, i) && m->parent == NULL &&
                (m->previous[0] == '\0') == (pass == 0)) {
                check_start(s, m);
                place_from(s, m);
            }
        }
    }
    for (size_t i = 0; i < s->count; i++) {
        place_from(s, &s->members[i]);
    }
    leave_unchecked(s, json_string("Whether later bundles exist: the last one given need not be "
                                   "the last of the series."));
}

static json_t *verdict_of(const series *s) {
    return json_pack("{s:s,s:i,s:O,s:O,s:O}", HATS_RESULT_STATUS,
                     hats_status_of_exit_code(s->exit_code), HATS_RESULT_EXIT_CODE, s->exit_code,
                     HATS_RESULT_FAILURES, s->failures, HATS_RESULT_WARNINGS, s->warnings,
                     HATS_RESULT_NOT_CHECKED, s->not_checked);
}

static bool print_json(const series *s, hats_error *error) {
    json_t *whole = verdict_of(s);
    json_t *bundles = json_array();
    bool ok = json_object_set_new(whole, HATS_RESULT_BUNDLES, bundles) == 0;
    for (size_t i = 0; ok && i < s->count; i++) {
        ok = json_array_append(bundles, s->order[i]->result) == 0;
    }
    ok = hats_print_json(ok ? whole : NULL, error);
    json_decref(whole);
    return ok;
}

static void print_findings(const json_t *findings, const char *indent, size_t most) {
    const size_t count = json_array_size(findings);
    for (size_t i = 0; i < count && i < most; i++) {
        const hats_finding_view finding = hats_finding_at(findings, i);
        hats_print_line("%s%s %s: %s", indent, hats_view_text(finding.severity),
                        hats_view_text(finding.code), hats_view_text(finding.message));
    }
    if (count > most) {
        hats_print_line("%sand %zu more; verify it alone to see them", indent, count - most);
    }
}

static bool print_member(const member *m, hats_error *error) {
    hats_buffer remarks = {0};
    hats_print_line("  %-11s %-24s  %s", hats_view_text(m->view.status), m->created_at, m->path);
    if (m->view.error.size > 0) {
        hats_print_line("    %s", hats_view_text(m->view.error));
    }
    print_findings(m->view.failures, "    ", 3);
    print_findings(m->view.warnings, "    ", 3);
    hats_report_remarks(&remarks, &m->view, 4);
    const bool ok = hats_print_buffer(&remarks, error);
    hats_buffer_free(&remarks);
    return ok;
}

static bool print_text(const series *s, hats_error *error) {
    size_t without_log = 0;
    bool has_log = false;
    for (size_t i = 0; i < s->count; i++) {
        without_log += hats_log_remark(&s->members[i].view) != NULL;
        has_log |= hats_log_comparison_of(&s->members[i].view) >= HATS_LOG_EXCERPT_COMPARED;
    }
    hats_print_line("%s: a series of %zu bundle%s", hats_status_of_exit_code(s->exit_code),
                    s->count, s->count == 1 ? "" : "s");
    if (without_log > 0) {
        hats_print_line("  " HATS_LOGS_REMARK "%zu of them.", without_log);
    }
    for (size_t i = 0; i < s->count; i++) {
        if (!print_member(s->order[i], error)) {
            return false;
        }
    }
    print_findings(s->failures, "", SIZE_MAX);
    print_findings(s->warnings, "", SIZE_MAX);
    for (size_t i = 0; i < json_array_size(s->not_checked); i++) {
        hats_print_line("Not checked: %s", json_string_value(json_array_get(s->not_checked, i)));
    }
    if (has_log) {
        hats_print_line("Not checked: " HATS_LINES_REMARK);
    }
    return true;
}

/* In the formats for many results, the verdict on the series is one more of them. */
static int32_t report_as_batch(const series *s, const hats_arguments *arguments,
                               const json_t *run) {
    hats_store results = {0};
    hats_error error;
    json_t *verdict = verdict_of(s);
    bool ok =
        hats_store_add_new(&results, verdict != NULL ? hats_series_result(verdict) : NULL, &error);
    for (size_t i = 0; ok && i < s->count; i++) {
        ok = hats_store_add_new(&results, json_incref(s->members[i].result), &error);
    }
    hats_store_sort(&results);
    const int32_t exit_code =
        ok ? hats_report_stored(arguments, &results, run) : hats_complain(&error);
    json_decref(verdict);
    hats_store_free(&results);
    return exit_code;
}

static int32_t show_series(series *s, const hats_arguments *arguments, const json_t *run) {
    hats_error error;
    check_series(s);
    const hats_parameter *log_option = hats_find_option(NULL, NULL, HATS_PARAMETER_LOG);
    bool has_log = s->plan->logs != NULL;
    for (size_t i = 0; i < s->count; i++) {
        has_log |= s->members[i].view.log.data != NULL;
    }
    if (!has_log && log_option != NULL) {
        leave_unchecked(s,
                        json_sprintf("No log was compared with its bundle; give the directory of "
                                     "the logs with --%s.",
                                     log_option->name));
    }
    if (s->is_out_of_memory) {
        (void)hats_out_of_memory(&error);
        return hats_show_error(arguments, &error);
    }
    if (!hats_format_of(arguments)->has_single_form) {
        return report_as_batch(s, arguments, run);
    }
    /* These two forms have no summary, so the series takes the warnings about the run. */
    json_t *run_warnings = hats_summary_view_of(run).warnings;
    if (run_warnings != NULL && json_array_extend(s->warnings, run_warnings) != 0) {
        (void)hats_out_of_memory(&error);
        return hats_show_error(arguments, &error);
    }
    const bool ok =
        hats_flag_is(arguments, "format", "json") ? print_json(s, &error) : print_text(s, &error);
    return ok ? s->exit_code : hats_complain(&error);
}

int32_t hats_verify_series(hats_session *session, const hats_plan *plan) {
    series s = {.session = session,
                .plan = plan,
                .members = calloc(plan->inputs.count, sizeof *s.members),
                .order = calloc(plan->inputs.count, sizeof *s.order),
                .failures = json_array(),
                .warnings = json_array(),
                .not_checked = json_array()};
    const hats_batch_work orders = {session, &plan->inputs, NULL, take_member, &s};
    hats_settings settings;
    hats_error error;
    hats_settings_watch(&settings, session);
    const bool ok = s.members != NULL && s.order != NULL && s.failures != NULL &&
                            s.warnings != NULL && s.not_checked != NULL
                        ? hats_batch_verify(&orders, &error)
                        : hats_out_of_memory(&error);
    json_t *run = hats_plan_describe(plan, session, hats_settings_end(&settings, session));
    const int32_t exit_code =
        ok ? show_series(&s, session->arguments, run) : hats_show_error(session->arguments, &error);
    for (size_t i = 0; i < s.count; i++) {
        json_decref(s.members[i].result);
        json_decref(s.members[i].without_log);
    }
    json_decref(run);
    json_decref(s.failures);
    json_decref(s.warnings);
    json_decref(s.not_checked);
    free(s.order);
    free(s.members);
    return exit_code;
}
