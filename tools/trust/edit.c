#include "edit.h"

#include "base/hex.h"
#include "canon/time.h"

#include <stdlib.h>

/* ---- Places in the text, which ends with a NUL and holds no other ---- */

static const char *line_after(const char *at) {
    at += strcspn(at, "\r\n");
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0');
}

static const char *line_start(const hats_trust_text *file, uint64_t line) {
    const char *at = hats_buffer_text(&file->text);
    while (line-- > 1) {
        at = line_after(at);
    }
    return at;
}

static const char *place_of(const hats_trust_text *file, const hats_yaml *node) {
    const char *at = line_start(file, node->line);
    for (uint64_t column = 1; column < node->column && *at != '\0'; column++) {
        do {
            at++;
        } while (((uint8_t)*at & 0xc0) == 0x80);
    }
    return at;
}

/* From a place before a list or map in brackets, to the last character of what is within it, or
 * else to its opening bracket. */
static const char *last_in_brackets(const char *at) {
    const char *last = at;
    for (size_t depth = 0; *at != '\0'; at++) {
        if (strchr(" \t\r\n", *at) != NULL) {
            at += at[1] == '#' ? strcspn(at + 1, "\r\n") : 0;
            continue;
        }
        if ((*at == ']' || *at == '}') && --depth == 0) {
            break;
        }
        depth += *at == '[' || *at == '{';
        if ((*at == '"' || *at == '\'') && depth > 0 && strchr("[{:,'", *last) != NULL) {
            for (const char quote = *at++; *at != quote && at[0] != '\0' && at[1] != '\0';) {
                at += quote == '"' && *at == '\\' && at[2] != '\0' ? 2 : 1;
            }
        }
        last = at;
    }
    return last;
}

/* ---- Writing an entry ---- */

static bool is_plain(const char *text) {
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "null"};
    for (size_t i = 0; i < HATS_COUNT(words); i++) {
        if (hats_bytes_is_any_case(hats_bytes_of(text), words[i])) {
            return false;
        }
    }
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    return text[0] != '-' && text[strspn(text, safe)] == '\0';
}

/* In brackets everything is quoted, so that a file in JSON stays so. */
typedef struct {
    hats_buffer text;
    bool is_flow;
    const char *line_end;
    int indent;
    bool has_member;
} entry_writer;

static void write_text(entry_writer *out, const char *text) {
    if (!out->is_flow && is_plain(text)) {
        hats_buffer_append_text(&out->text, text);
        return;
    }
    hats_buffer_append_byte(&out->text, '"');
    for (; *text != '\0'; text++) {
        hats_buffer_printf(&out->text, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    hats_buffer_append_byte(&out->text, '"');
}

static void write_key(entry_writer *out, const char *key) {
    if (out->has_member) {
        hats_buffer_printf(&out->text, "%s%*s", out->is_flow ? ", " : out->line_end,
                           out->is_flow ? 0 : out->indent, "");
    }
    out->has_member = true;
    write_text(out, key);
    hats_buffer_append_text(&out->text, ": ");
}

static void write_time(entry_writer *out, int64_t time) {
    const char *quote = out->is_flow ? "\"" : "";
    hats_buffer_printf(&out->text, "%s%s%s", quote, hats_time_format(time).text, quote);
}

static void write_entry(entry_writer *out, const hats_trust_entry *entry) {
    write_key(out, "name");
    write_text(out, entry->name);
    write_key(out, "key_id");
    write_text(out, hats_hex32(entry->key_id).text);
    if (entry->not_before != INT64_MIN) {
        write_key(out, "not_before");
        write_time(out, entry->not_before);
    }
    if (entry->not_after != INT64_MAX) {
        write_key(out, "not_after");
        write_time(out, entry->not_after);
    }
    if (entry->limits_tenants) {
        write_key(out, "tenants");
        for (size_t i = 0; i < entry->tenant_count; i++) {
            hats_buffer_append_text(&out->text, i == 0 ? "[" : ", ");
            write_text(out, entry->tenants[i]);
        }
        hats_buffer_append_byte(&out->text, ']');
    }
    if (entry->allow_unsealed) {
        write_key(out, "allow_unsealed");
        hats_buffer_append_text(&out->text, "true");
    }
}

/* ---- Making a change ---- */

static bool same_entry(const hats_trust_entry *a, const hats_trust_entry *b) {
    bool same = b != NULL && strcmp(a->name, b->name) == 0 && a->not_before == b->not_before &&
                a->not_after == b->not_after && a->revoked_at == b->revoked_at &&
                a->limits_tenants == b->limits_tenants && a->tenant_count == b->tenant_count &&
                a->allow_unsealed == b->allow_unsealed;
    for (size_t i = 0; same && i < a->tenant_count; i++) {
        same = strcmp(a->tenants[i], b->tenants[i]) == 0;
    }
    return same;
}

static bool lists_exactly(const hats_trust *after, const hats_trust *expected,
                          const hats_trust_entry *added) {
    bool ok = after->count == expected->count + (added != NULL) &&
              (added == NULL || same_entry(added, hats_trust_find(after, added->key_id)));
    for (size_t i = 0; ok && i < expected->count; i++) {
        const hats_trust_entry *entry = &expected->entries[i];
        ok = same_entry(entry, hats_trust_find(after, entry->key_id));
    }
    return ok;
}

/* Takes over `text`, which must list the entries of `expected`, and `added` unless that is NULL. */
static bool replace_text(hats_trust_text *file, hats_buffer text, hats_trust expected,
                         const hats_trust_entry *added, hats_error *error) {
    hats_buffer_free(&file->text);
    file->text = text;
    if (text.failed) {
        return hats_out_of_memory(error);
    }
    if (hats_trust_parse(hats_buffer_bytes(&text), &file->arena, &file->trust, error)) {
        if (lists_exactly(&file->trust, &expected, added)) {
            return true;
        }
    } else if (error->is_fault) {
        return false;
    }
    return hats_fail(error, "its size or layout does not allow this change to be made safely, so "
                            "it was left alone; edit it by hand");
}

/* Appends the old text from `from` up to `to`, then what `out` holds, which it frees. */
static void splice(hats_buffer *text, const char *from, const char *to, entry_writer *out) {
    hats_buffer_append(text, from, to > from ? (size_t)(to - from) : 0);
    hats_buffer_append(text, out->text.data, out->text.size);
    text->failed = text->failed || out->text.failed;
    hats_buffer_free(&out->text);
}

static bool insert(hats_trust_text *file, const char *at, entry_writer *out,
                   const hats_trust_entry *added, hats_error *error) {
    hats_buffer text = {0};
    splice(&text, hats_buffer_text(&file->text), at, out);
    hats_buffer_append_text(&text, at);
    return replace_text(file, text, file->trust, added, error);
}

static bool add_in_brackets(hats_trust_text *file, const hats_trust_entry *entry,
                            hats_error *error) {
    entry_writer out = {.is_flow = true};
    const char *last = last_in_brackets(place_of(file, file->trust.signers));
    hats_buffer_append_text(&out.text, *last == '[' ? "{" : *last == ',' ? " {" : ", {");
    write_entry(&out, entry);
    hats_buffer_append_byte(&out.text, '}');
    return insert(file, last + 1, &out, entry, error);
}

/* The end of the line `line`, or of the comments below it that are indented beyond `indent`. */
static const char *end_with_comments(const hats_trust_text *file, uint64_t line, size_t indent) {
    const char *at = line_start(file, line);
    for (const char *next = line_after(at);
         strspn(next, " ") > indent && next[strspn(next, " ")] == '#'; next = line_after(next)) {
        at = next;
    }
    return at + strcspn(at, "\r\n");
}

static size_t dash_indent(const hats_trust_text *file, const hats_yaml *item) {
    uint64_t line = item->line;
    const char *at = line_start(file, line);
    while (at[strspn(at, " ")] != '-' && line > 1) {
        at = line_start(file, --line);
    }
    return strspn(at, " ");
}

bool hats_trust_text_add(hats_trust_text *file, const hats_trust_entry *entry, hats_error *error) {
    const hats_yaml *list = file->trust.signers;
    if (list != NULL && list->is_flow) {
        return add_in_brackets(file, entry, error);
    }
    entry_writer out = {.line_end = file->line_end};
    const char *start = hats_buffer_text(&file->text);
    const char *at = start + file->text.size;
    size_t dash = list != NULL ? (size_t)list->column + 1 : 2;
    size_t indent = dash + 2;
    if (list == NULL) {
        const bool is_mid_line = at > start && at[-1] != '\n' && at[-1] != '\r';
        hats_buffer_printf(&out.text, "%ssigners:", is_mid_line ? file->line_end : "");
    } else if (list->count == 0) {
        at = end_with_comments(file, list->line, 0);
    } else {
        const hats_yaml *last = &list->children[list->count - 1];
        dash = dash_indent(file, last);
        indent = last->column > dash + 2 ? (size_t)last->column - 1 : dash + 2;
        at = end_with_comments(file, last->end_line, dash);
    }
    out.indent = (int)indent;
    hats_buffer_printf(&out.text, "%s%*s%-*s", file->line_end, (int)dash, "", (int)(indent - dash),
                       "-");
    write_entry(&out, entry);
    hats_buffer_append_text(&out.text, list == NULL ? file->line_end : "");
    return insert(file, at, &out, entry, error);
}

/* Appends the old text from `rest` to the entry's revoked_at, and that. Returns what is left. */
static const char *write_revocation(const hats_trust_text *file, const hats_trust_entry *entry,
                                    const char *rest, hats_buffer *text) {
    const hats_yaml *map = entry->source;
    const hats_yaml *id = hats_yaml_get(map, "key_id");
    const hats_yaml *old = hats_yaml_get(map, "revoked_at");
    entry_writer out = {.is_flow = map->is_flow,
                        .line_end = file->line_end,
                        .indent = (int)id->column - 1,
                        .has_member = true};
    const char *from = NULL;
    const char *to = NULL;
    if (old != NULL) {
        from = place_of(file, old);
        from += strcspn(from, ":");
        from += strspn(from, ": \t\r\n");
        for (to = from + strcspn(from, map->is_flow ? "#,}\r\n" : "#\r\n");
             to[-1] == ' ' || to[-1] == '\t';) {
            to--;
        }
    } else if (map->is_flow) {
        const char *last = last_in_brackets(place_of(file, map));
        from = to = last + 1;
        out.has_member = *last != ',';
        write_key(&out, "revoked_at");
    } else {
        from = to = end_with_comments(file, map->end_line, dash_indent(file, map));
        write_key(&out, "revoked_at");
    }
    write_time(&out, entry->revoked_at);
    splice(text, rest, from, &out);
    return to;
}

static int by_place(const void *left, const void *right) {
    const hats_yaml *a = ((const hats_trust_entry *)left)->source;
    const hats_yaml *b = ((const hats_trust_entry *)right)->source;
    return (a > b) - (a < b); /* they are items of one array */
}

bool hats_trust_text_revoke(hats_trust_text *file, hats_trust_choice *is_chosen,
                            const void *context, int64_t time, hats_error *error) {
    hats_trust expected = file->trust;
    hats_trust_entry *entries = hats_arena_array(&file->arena, expected.count, sizeof *entries);
    if (entries == NULL) {
        return hats_out_of_memory(error);
    }
    for (size_t i = 0; i < expected.count; i++) {
        entries[i] = expected.entries[i];
    }
    qsort(entries, expected.count, sizeof *entries, by_place);
    expected.entries = entries;
    hats_buffer text = {0};
    const char *rest = hats_buffer_text(&file->text);
    for (size_t i = 0; i < expected.count; i++) {
        if (is_chosen(context, &entries[i]) && time < entries[i].revoked_at) {
            entries[i].revoked_at = time;
            rest = write_revocation(file, &entries[i], rest, &text);
        }
    }
    hats_buffer_append_text(&text, rest);
    return replace_text(file, text, expected, NULL, error);
}
