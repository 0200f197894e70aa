#include "saved.h"

#include "contradiction.h"
#include "result/members.h"
#include "json/tree.h"

#include "results.h"

typedef struct {
    hats_json_tree_reader tree;
    const hats_saved_visitor *visitor;
    int64_t bundles;          /* in the document being read */
    hats_series_bound series; /* of those, in case it is a series */
    hats_error *error;
} reading;

/* Where the links hold, the status is that of the worst bundle. */
static bool explain_status(json_t *result) {
    const hats_result_view view = hats_result_view_of(result);
    if (hats_verdict_is_error(view.verdict)) {
        return json_object_set_new(result, HATS_RESULT_ERROR,
                                   json_string("a bundle could not be verified")) == 0;
    }
    if (view.exit_code == 0 || view.failures == NULL || json_array_size(view.failures) > 0) {
        return true;
    }
    json_t *finding = hats_finding_new(
        view.verdict == HATS_VERDICT_PARTIAL ? HATS_SEVERITY_UNDECIDED : HATS_SEVERITY_FAILURE,
        "SERIES_MEMBER_NOT_VERIFIED", "series", NULL,
        json_string("The links hold, but not every bundle is verified."));
    return json_object_set_new(result, HATS_RESULT_FAILURES, json_pack("[o]", finding)) == 0;
}

json_t *hats_series_result(const json_t *series) {
    static const char *const members[] = {HATS_RESULT_STATUS, HATS_RESULT_EXIT_CODE,
                                          HATS_RESULT_FAILURES, HATS_RESULT_WARNINGS,
                                          HATS_RESULT_NOT_CHECKED};
    json_t *result = json_pack("{ss ss}", HATS_RESULT_INPUT, HATS_SERIES_INPUT,
                               HATS_RESULT_EVIDENCE, "a series");
    bool ok = result != NULL;
    for (size_t i = 0; ok && i < HATS_COUNT(members); i++) {
        json_t *value = json_object_get(series, members[i]);
        ok = json_object_set(result, members[i], value != NULL ? value : json_null()) == 0;
    }
    ok = ok && explain_status(result);
    if (!ok) {
        json_decref(result);
    }
    return ok ? result : NULL;
}

static void renew_limits(reading *r) {
    r->tree.values_left = HATS_RESULT_MAX_VALUES;
    r->tree.last_offset = hats_json_offset(r->tree.reader) + HATS_RESULT_MAX_SIZE;
}

static bool at_line_of(const reading *r, const hats_json_token *first, bool ok) {
    if (!ok && r->error->line == 0 && !r->error->is_fault) {
        r->error->line = first->line;
    }
    return ok;
}

static bool refuse(const reading *r) {
    return hats_fail(r->error, "this is not a result; save one with `hats verify --format jsonl`");
}

static bool refuse_as_edited(const reading *r, const char *what) {
    return hats_fail(
        r->error, "this result's status and %s do not agree; it was edited, so verify again", what);
}

static bool take_result(const reading *r, json_t *result) {
    if (json_object_get(result, HATS_RESULT_FAILURES) == NULL ||
        json_object_get(result, HATS_RESULT_STATUS) == NULL) {
        return refuse(r);
    }
    const hats_result_view view = hats_result_view_of(result);
    const char *contradiction = hats_result_contradiction(&view);
    return contradiction == NULL ? r->visitor->result(r->visitor->context, result, r->error)
                                 : refuse_as_edited(r, contradiction);
}

static bool read_bundles(reading *r) {
    hats_json_token token;
    if (!hats_json_next(r->tree.reader, &token, r->error) ||
        !(token.type == HATS_JSON_ARRAY || refuse(r))) {
        return false;
    }
    while (hats_json_next(r->tree.reader, &token, r->error)) {
        renew_limits(r);
        if (token.type == HATS_JSON_ARRAY_END) {
            return true;
        }
        r->bundles++;
        json_t *result = hats_json_tree_read(&r->tree, &token, r->error);
        const bool ok = result != NULL && at_line_of(r, &token, take_result(r, result));
        hats_series_bound_add(&r->series, result);
        json_decref(result);
        if (!ok) {
            return false;
        }
    }
    return false;
}

static bool read_members(reading *r, json_t *object, bool *has_bundles) {
    for (hats_json_token name; hats_json_next(r->tree.reader, &name, r->error);) {
        if (name.type == HATS_JSON_OBJECT_END) {
            return true;
        }
        const bool is_bundles = hats_bytes_is(name.text, HATS_RESULT_BUNDLES);
        if (!(is_bundles ? read_bundles(r)
                         : hats_json_tree_read_member(&r->tree, &name, object, r->error))) {
            return false;
        }
        *has_bundles |= is_bundles;
        /* A bundle given by mistake may be gigabytes long. */
        if (json_object_get(object, "schema_version") != NULL) {
            return hats_fail(r->error, "this is evidence, not a result; run `hats verify` on it");
        }
    }
    return false;
}

static bool take_series(const reading *r, const json_t *series) {
    const int64_t exit_code = hats_result_view_of(series).exit_code;
    if (exit_code >= 0 && hats_worse_exit_code(exit_code, r->series.exit_code) != exit_code) {
        return refuse_as_edited(r, "the bundles of its series");
    }
    json_t *result = hats_series_result(series);
    if (result == NULL) {
        return hats_out_of_memory(r->error);
    }
    const bool ok = take_result(r, result) &&
                    r->visitor->end_of_series(r->visitor->context, r->bundles + 1, r->error);
    json_decref(result);
    return ok;
}

/* A batch in JSON repeats its summary's status, and a last line of JSON Lines does not. */
static bool take_summary(const reading *r, const json_t *document, json_t *summary) {
    const hats_summary_view outer = hats_summary_view_of(document);
    const hats_summary_view inner = hats_summary_view_of(summary);
    if (outer.status.data != NULL &&
        (outer.claimed != inner.claimed || outer.exit_code != inner.exit_code)) {
        return refuse_as_edited(r, "its summary");
    }
    return r->visitor->end_of_run(r->visitor->context, summary, r->error);
}

static bool read_document(reading *r, const hats_json_token *first) {
    json_t *object = json_object();
    bool has_bundles = false;
    r->bundles = 0;
    renew_limits(r);
    bool ok = object == NULL                    ? hats_out_of_memory(r->error)
              : first->type == HATS_JSON_OBJECT ? read_members(r, object, &has_bundles)
                                                : refuse(r);
    json_t *summary = json_object_get(object, HATS_RESULT_SUMMARY);
    if (ok) {
        ok = summary != NULL ? take_summary(r, object, summary)
             : has_bundles   ? take_series(r, object)
                             : take_result(r, object);
    }
    json_decref(object);
    json_decref(r->series.last);
    r->series = (hats_series_bound){0};
    return at_line_of(r, first, ok);
}

bool hats_saved_read(hats_source source, const hats_saved_visitor *visitor, hats_error *error) {
    const hats_json_options options = {.max_token = HATS_RESULT_MAX_SIZE,
                                       .allow_repeated_members = true,
                                       .allow_many_values = true};
    reading r = {.tree = {.reader = hats_json_new(&options)}, .visitor = visitor, .error = error};
    if (r.tree.reader == NULL) {
        return hats_out_of_memory(error);
    }
    hats_json_start(r.tree.reader, source);
    hats_json_token token;
    bool ok = hats_json_next(r.tree.reader, &token, error);
    if (!ok && !error->is_fault && error->line != 0 &&
        strstr(error->message, "JSON value") != NULL) {
        (void)hats_fail_at(
            error, error->line, error->column,
            "%s; only results that were saved with --format jsonl or json can be read",
            error->message);
    }
    while (ok && token.type != HATS_JSON_END) {
        ok = read_document(&r, &token) && hats_json_next(r.tree.reader, &token, error);
    }
    hats_json_free(r.tree.reader);
    hats_buffer_free(&r.tree.names);
    return ok;
}
