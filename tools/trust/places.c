#include "places.h"

static const char *line_after(const char *at) {
    at += strcspn(at, "\r\n");
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0');
}

static const char *line_start(const char *text, uint64_t line) {
    const char *at = text;
    while (line-- > 1) {
        at = line_after(at);
    }
    return at;
}

static const char *place_of(const char *text, const hats_yaml *node) {
    const char *at = line_start(text, node->line);
    for (uint64_t column = 1; column < node->column && *at != '\0'; column++) {
        do {
            at++;
        } while (((uint8_t)*at & 0xc0) == 0x80);
    }
    return at;
}

const char *hats_last_in_brackets(const char *text, const hats_yaml *node) {
    const char *at = place_of(text, node);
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

const char *hats_end_with_comments(const char *text, uint64_t line, size_t indent) {
    const char *at = line_start(text, line);
    for (const char *next = line_after(at);
         strspn(next, " ") > indent && next[strspn(next, " ")] == '#'; next = line_after(next)) {
        at = next;
    }
    return at + strcspn(at, "\r\n");
}

size_t hats_dash_indent(const char *text, const hats_yaml *item) {
    uint64_t line = item->line;
    const char *at = line_start(text, line);
    while (at[strspn(at, " ")] != '-' && line > 1) {
        at = line_start(text, --line);
    }
    return strspn(at, " ");
}

hats_text_span hats_span_of_value(const char *text, const hats_yaml *map, const hats_yaml *member) {
    const char *from = place_of(text, member);
    from += strcspn(from, ":");
    from += strspn(from, ": \t\r\n");
    const char *to = from + strcspn(from, map->is_flow ? "#,}\r\n" : "#\r\n");
    while (to > from && (to[-1] == ' ' || to[-1] == '\t')) {
        to--;
    }
    return (hats_text_span){from, to};
}
