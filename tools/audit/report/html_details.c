/* The sections that say what the trails hold: sources, rules, erasures, excuses, events and
 * signers. */
#include "html_member.h"
#include "reports.h"

#include "tools/report/html/parts.h"

enum {
    MOST_ROWS = 10000,
    MOST_UNFOLDED = 120, /* a longer table is folded until the reader opens it */
};

typedef struct {
    const char *list; /* the member of each machine, and the section's id */
    const char *heading;
    const char *noun;
    const char *columns;
    void (*put_cells)(hats_buffer *out, const json_t *audit, const json_t *item);
} listing;

static void put_source(hats_buffer *out, const json_t *audit, const json_t *source) {
    hats_buffer_printf(out, "<td>%s<td class=\"number\">%s<td>", audit_quoted(source, "name").text,
                       hats_html_number(audit_count(source, "lines")).text);
    audit_append_followed(out, audit, source);
}

static void put_erasure(hats_buffer *out, const json_t *audit, const json_t *erasure) {
    (void)audit;
    hats_buffer_printf(out, "<td>%s<td>%s<small>%s</small><td>%s", audit_erased(erasure).text,
                       audit_quoted(erasure, "eraser").text,
                       audit_moment(json_object_get(erasure, "time")).text,
                       audit_quoted(erasure, "reason").text);
}

static void put_excuse(hats_buffer *out, const json_t *audit, const json_t *excuse) {
    (void)audit;
    hats_buffer_printf(out, "<td>%s<td>%s", audit_when(excuse).text,
                       audit_quoted(excuse, "reason").text);
}

static void put_event(hats_buffer *out, const json_t *audit, const json_t *event) {
    const json_t *first = json_array_get(json_object_get(event, "first"), 0);
    (void)audit;
    hats_buffer_printf(
        out, "<td>%s<td>%s<td>%s<small>%s</small>", audit_quoted(event, "event").text,
        audit_counted(event, "count", "time").text,
        audit_moment(json_object_get(first, "time")).text, audit_quoted(first, "source").text);
}

static void put_trail(hats_buffer *out, const json_t *audit, const json_t *trail) {
    const json_t *copies = json_object_get(trail, "copies");
    hats_buffer signers = {0};
    (void)audit;
    audit_append_signers(&signers, trail);
    hats_buffer_printf(out, "<td>%s<td>%s", hats_html_quoted(hats_buffer_bytes(&signers)).text,
                       audit_quoted(trail, "origin").text);
    for (size_t i = 0; i < json_array_size(copies); i++) {
        const json_t *copy = json_array_get(copies, i);
        hats_buffer_printf(out, "<small>in %s</small>", audit_quoted(copy, "path").text);
    }
    out->failed |= signers.failed;
    hats_buffer_free(&signers);
}

static const listing of_sources = {"sources", "Sources", "source",
                                   "<th>Source<th class=\"number\">Lines<th>Followed (UTC)",
                                   put_source};
static const listing of_erasures = {"erasures", "Erasures", "erasure", "<th>Erased<th>By<th>Reason",
                                    put_erasure};
static const listing of_excuses = {"excuses", "Excused outages", "excuse",
                                   "<th>When (UTC)<th>Reason", put_excuse};
static const listing of_events = {"events", "What the recorders noted", "remark",
                                  "<th>Event<th>How often<th>First (UTC)", put_event};
static const listing of_trails = {"trails", "Signers", "trail", "<th>Signed by<th>Trail",
                                  put_trail};

static void put_rows(hats_buffer *out, const json_t *audit, const listing *kind) {
    const json_t *machines = json_object_get(audit, "machines");
    size_t shown = 0;
    hats_buffer_printf(out, "<table class=\"%s\"><thead><tr><th>Machine%s</thead>\n", kind->list,
                       kind->columns);
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const json_t *machine = json_array_get(machines, i),
                     *items = json_object_get(machine, kind->list);
        for (size_t j = 0; j < json_array_size(items) && shown < MOST_ROWS; j++, shown++) {
            hats_buffer_printf(out, "<tr><td>%s", audit_quoted(machine, "name").text);
            kind->put_cells(out, audit, json_array_get(items, j));
            hats_buffer_append_byte(out, '\n');
        }
    }
    hats_buffer_append_text(out, "</table>\n");
}

static void put_anchors(hats_buffer *out, const json_t *audit) {
    hats_buffer sentence = {0};
    audit_append_anchors(&sentence, audit);
    if (sentence.size > 0) {
        hats_buffer_printf(out, "<p>%s</p>\n", hats_html_quoted(hats_buffer_bytes(&sentence)).text);
    }
    out->failed |= sentence.failed;
    hats_buffer_free(&sentence);
}

static void put_listing(hats_buffer *out, const json_t *audit, const listing *kind) {
    const json_t *machines = json_object_get(audit, "machines");
    uint64_t count = 0, unlisted = 0;
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const json_t *machine = json_array_get(machines, i);
        count += json_array_size(json_object_get(machine, kind->list));
        unlisted += kind == &of_sources ? audit_count(machine, "sources_omitted") : 0;
    }
    if (count == 0) {
        return;
    }
    hats_html_section(out, kind->list, kind->heading);
    if (kind == &of_trails) {
        put_anchors(out, audit);
    }
    if (count > MOST_UNFOLDED) {
        hats_buffer_printf(
            out, "<details><summary>%s: open this to see them, or to print them</summary>\n",
            hats_html_count(count, kind->noun).text);
    }
    put_rows(out, audit, kind);
    hats_html_left_out(out, count > MOST_ROWS ? count - MOST_ROWS : 0, kind->noun);
    hats_buffer_append_text(out, count > MOST_UNFOLDED ? "</details>\n" : "");
    if (unlisted > 0) {
        hats_buffer_printf(out, "<p class=\"left-out\">Checked too, but not listed: %s.</p>\n",
                           hats_html_count(unlisted, "source").text);
    }
    hats_html_section_end(out);
}

static void put_rules(hats_buffer *out, const json_t *rules) {
    if (json_array_size(rules) == 0) {
        return;
    }
    hats_html_section(out, "rules", "Rules");
    hats_buffer_append_text(
        out,
        "<table class=\"rules\"><thead><tr><th>Rule<th>What it would report<th>Result</thead>\n");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *rule = json_array_get(rules, i);
        hats_tone tone = HATS_TONE_OPEN;
        const audit_words outcome = audit_rule_outcome(rule, &tone);
        hats_buffer_printf(out, "<tr><td><code>%s</code><td>%s<td><b class=\"sign %s\">%s</b>\n",
                           audit_quoted(rule, HATS_RESULT_CODE).text,
                           audit_quoted(rule, HATS_RESULT_MESSAGE).text, hats_html_tone(tone),
                           outcome.text);
    }
    hats_buffer_append_text(out, "</table>\n");
    hats_html_section_end(out);
}

void audit_html_details(hats_buffer *out, const json_t *audit) {
    put_listing(out, audit, &of_sources);
    put_rules(out, json_object_get(audit, HATS_FACT_RULES));
    put_listing(out, audit, &of_erasures);
    put_listing(out, audit, &of_excuses);
    put_listing(out, audit, &of_events);
    put_listing(out, audit, &of_trails);
}
