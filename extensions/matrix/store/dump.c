#include "dump.h"

#include "base/hex.h"
#include "base/utf16.h"
#include "compress/magic.h"
#include "pair_list.h"
#include "store.h"
#include "json/reader.h"

#include <stdlib.h>

enum {
    TAR_MAGIC_AT = 257,
    READ_SIZE = 256 << 10,
    MAX_LINE = 2 * HATS_CORTEX_MAX_PAIR + 1024,
};

#define LINE_FORM "a line of a dump is {\"k\": hex key, \"v\": hex value}"

typedef struct {
    hats_pair_list *list;
    bool wants_deep_nodes;
    hats_json_reader *json;
    hats_buffer parts[2]; /* the key and the value */
    uint64_t line;
} loader;

static bool read_member(loader *l, hats_json_token *token, bool seen[2], hats_error *error) {
    const bool is_value = hats_bytes_is(token->text, "v");
    if (token->type != HATS_JSON_NAME || (!is_value && !hats_bytes_is(token->text, "k")) ||
        seen[is_value]) {
        return hats_fail_at(error, 1, token->column, LINE_FORM);
    }
    seen[is_value] = true;
    if (!hats_json_next(l->json, token, error)) {
        return false;
    }
    hats_buffer_truncate(&l->parts[is_value], 0);
    uint8_t *bytes = hats_buffer_extend(&l->parts[is_value], token->text.size / 2);
    if (bytes == NULL) {
        return hats_out_of_memory(error);
    }
    return (token->type == HATS_JSON_STRING &&
            hats_hex_decode(token->text, bytes, token->text.size / 2)) ||
           hats_fail_at(error, 1, token->column, "this is not hex; " LINE_FORM);
}

static bool read_pair(loader *l, hats_bytes line, hats_error *error) {
    hats_json_token token;
    bool seen[2] = {false, false};
    hats_json_start_bytes(l->json, line);
    bool ok = hats_json_next(l->json, &token, error) &&
              (token.type == HATS_JSON_OBJECT || hats_fail(error, LINE_FORM));
    for (size_t i = 0; ok && i < 2; i++) {
        ok = hats_json_next(l->json, &token, error) && read_member(l, &token, seen, error);
    }
    return ok && hats_json_next(l->json, &token, error) &&
           (token.type == HATS_JSON_OBJECT_END ||
            hats_fail_at(error, 1, token.column, LINE_FORM)) &&
           hats_json_next(l->json, &token, error);
}

static bool take_line(loader *l, hats_bytes line, hats_error *error) {
    l->line++;
    if (l->line == 1 && hats_starts_as_utf16(line)) {
        return hats_fail(error, "the dump is in UTF-16; save it as UTF-8");
    }
    if (l->line == 1 && line.size >= TAR_MAGIC_AT + 5 && line.data[0] != '{' &&
        memcmp(line.data + TAR_MAGIC_AT, "ustar", 5) == 0) {
        return hats_fail(error, "this is a plain tar archive; give the .tar.zst as Matrix made it");
    }
    if (l->line == 1 && hats_compression_of(line) == HATS_COMPRESSION_GZIP) {
        return hats_fail(error, "this is compressed with gzip; unpack it first");
    }
    hats_bytes rest = line;
    while (hats_take_one_of(&rest, " \t\r") != 0) {
    }
    if (rest.size == 0) {
        return true;
    }
    if (l->line == 1 && rest.data[0] == '[') {
        return hats_fail(error, "this is a JSON array, but " LINE_FORM);
    }
    if (!read_pair(l, line, error)) {
        const uint8_t *cr = memchr(rest.data, '\r', rest.size - 1);
        if (!error->is_fault && cr != NULL && cr[1] == '{') {
            (void)hats_fail(error, "its lines end with a lone CR; save it with LF or CR LF");
        }
        error->line = error->is_fault ? 0 : l->line;
        return false;
    }
    const hats_bytes key = hats_buffer_bytes(&l->parts[0]);
    return (!l->wants_deep_nodes && hats_cortex_is_deep_node(key)) ||
           hats_pair_list_add(l->list, key, hats_buffer_bytes(&l->parts[1]), error);
}

/* Takes the whole lines of `pending`, of which the first `searched` bytes have no line end. */
static bool take_lines(loader *l, hats_buffer *pending, size_t searched, hats_error *error) {
    size_t start = 0;
    for (const uint8_t *end;
         (end = memchr(pending->data + searched, '\n', pending->size - searched)) != NULL;) {
        const hats_bytes line = {pending->data + start, (size_t)(end - pending->data) - start};
        if (!take_line(l, line, error)) {
            return false;
        }
        searched = start += line.size + 1;
    }
    if (start > 0) {
        memmove(pending->data, pending->data + start, pending->size - start);
        hats_buffer_truncate(pending, pending->size - start);
    }
    return pending->size <= MAX_LINE ||
           hats_fail_at(error, l->line + 1, 0, "a key and its value are over the limit of %d MiB",
                        HATS_CORTEX_MAX_PAIR >> 20);
}

static bool load(loader *l, hats_source text, hats_error *error) {
    hats_buffer pending = {0};
    bool ok = true;
    for (size_t got = READ_SIZE; ok && got == READ_SIZE;) {
        const size_t kept = pending.size;
        uint8_t *room = hats_buffer_extend(&pending, READ_SIZE);
        ok = (room != NULL || hats_out_of_memory(error)) &&
             text.read(text.context, room, READ_SIZE, &got, error);
        if (ok) {
            hats_buffer_truncate(&pending, kept + got);
            ok = take_lines(l, &pending, kept, error);
        }
    }
    ok = ok && take_line(l, hats_buffer_bytes(&pending), error);
    hats_buffer_free(&pending);
    const hats_bytes *repeated = ok ? hats_pair_list_sort(l->list) : NULL;
    return ok && (repeated == NULL || hats_fail(error, "%s is in the dump twice",
                                                hats_cortex_describe(*repeated).text));
}

static bool scan(void *state, hats_bytes from, hats_bytes to, hats_pair_visitor *visit,
                 void *context, hats_error *error) {
    const hats_pair_list *list = state;
    const size_t end = to.size > 0 ? hats_pair_list_seek(list, to) : list->count;
    bool ok = true;
    for (size_t i = hats_pair_list_seek(list, from); ok && i < end; i++) {
        ok = visit(context, list->pairs[i].key, list->pairs[i].value, error);
    }
    return ok;
}

static void release(void *state) {
    if (state != NULL) {
        hats_pair_list_free(state);
    }
    free(state);
}

bool hats_dump_open(hats_source text, bool wants_deep_nodes, hats_pair_source *source,
                    hats_error *error) {
    const hats_json_options options = {.max_token = MAX_LINE, .allow_repeated_members = true};
    loader l = {.list = calloc(1, sizeof *l.list),
                .wants_deep_nodes = wants_deep_nodes,
                .json = hats_json_new(&options)};
    *source = (hats_pair_source){scan, release, l.list};
    const bool ok =
        ((l.list != NULL && l.json != NULL) || hats_out_of_memory(error)) && load(&l, text, error);
    hats_json_free(l.json);
    hats_buffer_free(&l.parts[0]);
    hats_buffer_free(&l.parts[1]);
    return ok;
}

void hats_dump_append(hats_buffer *out, hats_bytes key, hats_bytes value) {
    hats_buffer_append_text(out, "{\"k\":\"");
    hats_hex_append(out, key.data, key.size);
    hats_buffer_append_text(out, "\",\"v\":\"");
    hats_hex_append(out, value.data, value.size);
    hats_buffer_append_text(out, "\"}\n");
}
