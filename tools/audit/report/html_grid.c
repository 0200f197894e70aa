/* The grid as tables, and for a large fleet a strip of the whole period for each machine. */
#include "blocks.h"
#include "html_member.h"
#include "reports.h"

#include "tools/report/html/parts.h"

#include <stdio.h>

enum {
    MOST_COLUMNS = 62,
    MOST_NUMBERED = 40, /* in a wider table, not every column has room for its number */
    MOST_NAMES = 3,
};

/* As audit_states. The style sheet has the same, for the legend. */
static const char *const symbols[AUDIT_NAMED_STATES] = {
    "\xe2\x9c\x93", "\xe2\x9c\x95", "?", "\xe2\x86\x93", "~", "\xc3\x98"};

typedef struct {
    hats_buffer *out;
    const json_t *audit;
    size_t first;
    size_t end;
    bool has_status;
} block;

static size_t end_of_group(const block *b, size_t column) {
    const audit_words group = audit_column_group(b->audit, column);
    while (++column < b->end &&
           strcmp(group.text, audit_column_group(b->audit, column).text) == 0) {
    }
    return column;
}

static void put_heading(const block *b) {
    const size_t width = b->end - b->first;
    hats_buffer_printf(b->out,
                       "<colgroup><col class=\"names\"><col span=\"%zu\">%s</colgroup>\n<thead><tr "
                       "class=\"groups\"><td>",
                       width, b->has_status ? "<col class=\"statuses\">" : "");
    for (size_t column = b->first, end = 0; column < b->end; column = end) {
        end = end_of_group(b, column);
        hats_buffer_printf(b->out, "<th colspan=\"%zu\" scope=\"colgroup\">%s", end - column,
                           audit_column_group(b->audit, column).text);
    }
    hats_buffer_printf(b->out, "%s\n<tr class=\"numbers\"><td>", b->has_status ? "<td>" : "");
    for (size_t column = b->first; column < b->end; column++) {
        const bool is_quiet = width > MOST_NUMBERED && (column - b->first) % 2 == 1;
        hats_buffer_printf(b->out, "<th scope=\"col\"%s>%s", is_quiet ? " class=\"quiet\"" : "",
                           audit_column_label(b->audit, column).text);
    }
    hats_buffer_printf(b->out, "%s</thead>\n", b->has_status ? "<td>" : "");
}

static void put_names(hats_buffer *out, const json_t *machines) {
    const size_t count = json_array_size(machines);
    hats_buffer_append_text(out, "<tr><th scope=\"row\">");
    if (count > MOST_NAMES) {
        hats_buffer_printf(out, "<i>%s</i>", hats_html_count(count, "machine").text);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        hats_buffer_printf(out, "%s%s", i > 0 ? ", " : "",
                           audit_quoted(json_array_get(machines, i), "name").text);
    }
}

static void put_row(const block *b, const json_t *machines) {
    const json_t *machine = json_array_get(machines, 0);
    put_names(b->out, machines);
    for (size_t column = b->first; column < b->end; column++) {
        const size_t state = audit_cell(machine, column);
        if (state == AUDIT_NAMED_STATES) {
            hats_buffer_append_text(b->out, "<td>");
        } else if (state == 0) {
            hats_buffer_printf(b->out, "<td class=\"verified\">%s", symbols[state]);
        } else {
            hats_buffer_printf(b->out, "<td class=\"%s\" title=\"%s: %s\">%s",
                               audit_states[state].name,
                               audit_moment(json_array_get(audit_columns(b->audit), column)).text,
                               audit_states[state].name, symbols[state]);
        }
    }
    if (b->has_status) {
        hats_buffer_printf(
            b->out, "<td class=\"status\">%s",
            hats_html_signed(audit_verdict(machine)->tone, audit_verdict(machine)->status).text);
    }
    hats_buffer_append_byte(b->out, '\n');
}

static void put_block(const block *b) {
    json_t *rows = audit_block_rows(b->audit, b->first, b->end);
    const size_t width = b->end - b->first;
    b->out->failed |= rows == NULL;
    hats_buffer_printf(b->out, "<div class=\"scroll\" tabindex=\"0\"><table class=\"grid%s\">\n",
                       width > MOST_NUMBERED        ? " wide"
                       : width <= MOST_NUMBERED / 3 ? " narrow"
                                                    : "");
    put_heading(b);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        put_row(b, json_array_get(rows, i));
    }
    hats_buffer_append_text(b->out, "</table></div>\n");
    json_decref(rows);
}

static void put_legend(hats_buffer *out, const json_t *audit) {
    const json_t *counts = json_object_get(json_object_get(audit, HATS_RESULT_SUMMARY), "cells");
    hats_buffer_append_text(out, "<ul class=\"key\">\n");
    for (size_t state = 0; state < AUDIT_NAMED_STATES; state++) {
        const audit_state_words *words = &audit_states[state];
        hats_buffer_printf(
            out, "<li><i class=\"cell %s\"></i><span><b>%s</b> (%s): %s</span></li>\n", words->name,
            words->name, hats_html_number(audit_count(counts, words->name)).text, words->meaning);
    }
    hats_buffer_append_text(out, "</ul>\n");
}

/* ---- Strips ---- */

/* Where a column starts, as a share of the strip's width, in hundredths of a per cent. */
static hats_html_short share_of(size_t column, size_t count) {
    const size_t share = column * 10000 / count;
    hats_html_short text;
    (void)snprintf(text.text, sizeof text.text, "%zu.%02zu%%", share / 100, share % 100);
    return text;
}

static void put_strip(hats_buffer *out, const json_t *machine, size_t count) {
    size_t totals[AUDIT_NAMED_STATES + 1] = {0};
    hats_buffer_append_text(out, "<td><svg class=\"strip\" aria-hidden=\"true\">");
    for (size_t column = 0, end = 0; column < count; column = end) {
        const size_t state = audit_cell(machine, column);
        for (end = column + 1; end < count && audit_cell(machine, end) == state; end++) {
        }
        totals[state] += end - column;
        if (state < AUDIT_NAMED_STATES) {
            hats_buffer_printf(out, "<rect class=\"%s\" x=\"%s\" width=\"%s\" %s/>",
                               audit_states[state].name, share_of(column, count).text,
                               share_of(end - column, count).text,
                               state == 0 ? "y=\"35%\" height=\"30%\"" : "height=\"100%\"");
        }
    }
    hats_buffer_append_text(out, "</svg><td class=\"totals\">");
    for (size_t state = 0; state < AUDIT_NAMED_STATES; state++) {
        if (totals[state] > 0 && (state > 0 || totals[0] + totals[AUDIT_NAMED_STATES] == count)) {
            hats_buffer_printf(out, "<span><i class=\"cell %s\" title=\"%s\"></i>%zu</span> ",
                               audit_states[state].name, audit_states[state].name, totals[state]);
        }
    }
}

static void put_strips(hats_buffer *out, const json_t *audit) {
    const json_t *machines = json_object_get(audit, "machines"), *columns = audit_columns(audit);
    const size_t count = json_array_size(columns);
    hats_buffer_printf(out,
                       "<table class=\"strips\"><thead><tr><th>Machine<th><span>%s</span> "
                       "<span>%s</span><th>Number of %ss<th>Result</thead>\n",
                       audit_column_group(audit, 0).text, audit_column_group(audit, count - 1).text,
                       audit_unit(audit));
    for (int32_t passes = 0; passes < 2; passes++) {
        for (size_t i = 0; i < json_array_size(machines); i++) {
            const json_t *machine = json_array_get(machines, i);
            const hats_verdict_words *verdict = audit_verdict(machine);
            if ((verdict->exit_code == 0) == passes) {
                hats_buffer_printf(out, "<tr><th scope=\"row\">%s",
                                   audit_quoted(machine, "name").text);
                put_strip(out, machine, count);
                hats_buffer_printf(out, "<td>%s\n",
                                   hats_html_signed(verdict->tone, verdict->status).text);
            }
        }
    }
    hats_buffer_append_text(out, "</table>\n");
}

/* One table shows it all, with each machine's result. */
static bool fits_one_table(const json_t *audit) {
    return json_array_size(json_object_get(audit, "machines")) <= AUDIT_MOST_SINGLE_ROWS &&
           json_array_size(audit_columns(audit)) <= MOST_COLUMNS;
}

void audit_html_grid(hats_buffer *out, const json_t *audit) {
    const size_t machines = json_array_size(json_object_get(audit, "machines"));
    block b = {out, audit, 0, 0, fits_one_table(audit)};
    if (machines == 0) {
        return;
    }
    hats_buffer_printf(out, "<section id=\"grid\">\n<h2>Machines by %s</h2>\n", audit_unit(audit));
    put_legend(out, audit);
    for (; b.first < json_array_size(audit_columns(audit)); b.first = b.end) {
        b.end = audit_block_end(audit, b.first, MOST_COLUMNS);
        put_block(&b);
    }
    hats_buffer_printf(out,
                       "<p class=\"note\">Times are UTC. A cell shows the gravest thing in its %s, "
                       "and is blank where no trail was expected.%s</p>\n",
                       audit_unit(audit),
                       machines > AUDIT_MOST_SINGLE_ROWS
                           ? " Machines whose cells are all alike share a row; <a "
                             "href=\"#machines\">the list below</a> has each by name."
                           : "");
    hats_html_section_end(out);
}

void audit_html_machines(hats_buffer *out, const json_t *audit) {
    if (!fits_one_table(audit) && json_array_size(audit_columns(audit)) > 0) {
        hats_html_section(out, "machines", "Every machine, over the whole period");
        put_strips(out, audit);
        hats_html_section_end(out);
    }
}
