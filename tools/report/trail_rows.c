#include "trail_rows.h"

#include "base/buffer.h"
#include "json/access.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const hats_row_visitor *visitor;
    size_t most;
    hats_buffer value;
} rows;

static void add_member(rows *r, const char *before, const json_t *object, const char *name) {
    const hats_bytes text = hats_string_bytes(json_object_get(object, name));
    if (text.size > 0) {
        hats_buffer_append_text(&r->value, before);
        hats_buffer_append(&r->value, text.data, text.size);
    }
}

static void end_row(rows *r, const char *label) {
    if (r->value.size > 0) {
        r->visitor->row(r->visitor->context, label, hats_buffer_bytes(&r->value));
    }
    hats_buffer_truncate(&r->value, 0);
}

static void end_counted_row(rows *r, int64_t count, const char *noun) {
    char label[48];
    (void)snprintf(label, sizeof label, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
    end_row(r, label);
}

static void put_overview(rows *r, const json_t *trail) {
    const json_t *patterns = json_object_get(trail, "patterns");
    add_member(r, "", trail, "name");
    end_row(r, "Machine");
    add_member(r, "from ", trail, "since");
    add_member(r, r->value.size > 0 ? " until " : "until ", trail, "until");
    hats_buffer_append_text(&r->value, r->value.size > 0 ? "" : "the whole trail");
    for (size_t i = 0; i < json_array_size(patterns) && i < r->most; i++) {
        add_member(r, i == 0 ? ", sources " : " and ", json_array_get(patterns, i), "pattern");
    }
    end_row(r, "Asked about");
    add_member(r, "", trail, "opened");
    add_member(r, " to ", trail, "closed");
    const int64_t first = hats_member_number(trail, "first_segment");
    const int64_t last = hats_member_number(trail, "last_segment");
    hats_buffer_printf(&r->value, ", segment%s %" PRId64, first == last ? "" : "s", first);
    if (first != last) {
        hats_buffer_printf(&r->value, " to %" PRId64, last);
    }
    end_row(r, "Checked");
    hats_buffer_printf(&r->value, "%" PRId64 " (%" PRId64 " bytes)",
                       hats_member_number(trail, "lines"), hats_member_number(trail, "bytes"));
    end_row(r, "Lines");
}

static void put_source(rows *r, const json_t *source) {
    const int64_t withheld = hats_member_number(source, "withheld");
    add_member(r, "", source, "name");
    if (withheld > 0) {
        hats_buffer_printf(&r->value, " (and %" PRId64 " withheld or erased)", withheld);
    }
    end_counted_row(r, hats_member_number(source, "lines"), "line");
}

static void put_gap(rows *r, const json_t *gap) {
    add_member(r, "", gap, "since");
    add_member(r, " to ", gap, "until");
    end_row(r, "down");
}

static void put_event(rows *r, const json_t *event) {
    const json_t *first = json_array_get(json_object_get(event, "first"), 0);
    const int64_t count = hats_member_number(event, "count");
    add_member(r, "", event, "event");
    add_member(r, count > 1 ? ", first at " : " at ", first, "time");
    add_member(r, " in ", first, "source");
    end_counted_row(r, count, "time");
}

/* `total` is -1 if the result lists them all. */
static void put_list(rows *r, const char *heading, const json_t *list, int64_t total,
                     void (*put)(rows *, const json_t *)) {
    const size_t shown = json_array_size(list) < r->most ? json_array_size(list) : r->most;
    if (shown == 0) {
        return;
    }
    r->visitor->heading(r->visitor->context, heading);
    for (size_t i = 0; i < shown; i++) {
        put(r, json_array_get(list, i));
    }
    total = total >= 0 ? total : (int64_t)json_array_size(list);
    if (total > (int64_t)shown) {
        hats_buffer_printf(&r->value, "%" PRId64 " more; --format json lists up to 1,000",
                           total - (int64_t)shown);
        end_row(r, "and");
    }
}

bool hats_trail_rows(const hats_result_view *result, size_t most, const hats_row_visitor *visitor) {
    const json_t *trail = result->trail;
    rows r = {.visitor = visitor, .most = most};
    if (trail == NULL) {
        return true;
    }
    put_overview(&r, trail);
    put_list(&r, "Sources", json_object_get(trail, "sources"),
             hats_member_number(trail, "source_count"), put_source);
    put_list(&r, "Gaps", json_object_get(trail, "gaps"), hats_member_number(trail, "gap_count"),
             put_gap);
    put_list(&r, "Events that the recorder noted", json_object_get(trail, "events"), -1, put_event);
    const bool ok = !r.value.failed;
    hats_buffer_free(&r.value);
    return ok;
}
