#include "document.h"

#include "base/hex.h"
#include "crypto/hash.h"
#include "number.h"
#include "schema.h"

/* The ways in which one document can have several canonical forms. */
enum {
    SHORT_ESCAPES = 1,   /* \b and \f, as from Go 1.22 */
    KEEP_EMPTY_MAPS = 2, /* a stored {} stands for a map whose entries were all empty */
    FORM_COUNT = 4,
};

/* Matrix rounds the largest integers to this, so its own output has it, though it does not fit. */
#define LARGEST_AS_WRITTEN UINT64_C(9223372036854776000)

typedef struct {
    hats_buffer out;
    uint32_t form;
    uint32_t forms_that_matter;
    hats_parser_notes *notes; /* NULL after the first form */
    hats_arena *arena;
    hats_error *error;
} writer;

/* Go folds case by Unicode, in which the long s and the Kelvin sign go with s and k. */
static bool is_named(hats_bytes given, const char *name) {
    for (; *name != '\0'; name++) {
        const char *folded = *name == 's' ? "\xC5\xBF" : *name == 'k' ? "\xE2\x84\xAA" : "";
        const bool is_folded = *folded != '\0' && hats_bytes_start_with(given, folded);
        hats_bytes letter;
        if (!hats_take(&given, is_folded ? strlen(folded) : 1, &letter) ||
            (!is_folded && hats_ascii_lower(letter.data[0]) != (uint8_t)*name)) {
            return false;
        }
    }
    return given.size == 0;
}

const hats_matrix_json *hats_matrix_document_member(const hats_matrix_json *object,
                                                    const char *name) {
    const hats_matrix_json *found = NULL;
    for (const hats_matrix_json *m = object != NULL ? object->first : NULL; m != NULL;
         m = m->next) {
        if (m->type != HATS_JSON_NULL && is_named(m->name, name)) {
            found = m;
        }
    }
    return found;
}

hats_bytes hats_matrix_document_text(const hats_matrix_json *object, const char *name) {
    const hats_matrix_json *member = hats_matrix_document_member(object, name);
    return member != NULL && member->type == HATS_JSON_STRING ? member->text : hats_bytes_of("");
}

static void put(writer *w, const char *text) {
    hats_buffer_append_text(&w->out, text);
}

static void put_string(writer *w, hats_bytes text) {
    static const char escaped[] = "\"\\\n\r\t\b\f";
    put(w, "\"");
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = text.data[i];
        const char *found = memchr(escaped, c, sizeof escaped - 1);
        const bool depends_on_go = c == '\b' || c == '\f';
        w->forms_that_matter |= depends_on_go ? SHORT_ESCAPES : 0U;
        if (found != NULL && (!depends_on_go || (w->form & SHORT_ESCAPES) != 0)) {
            hats_buffer_printf(&w->out, "\\%c", "\"\\nrtbf"[found - escaped]);
        } else if (c < ' ' || c == '<' || c == '>' || c == '&') {
            hats_buffer_printf(&w->out, "\\u%04x", c);
        } else if (c == 0xE2 && text.data[i + 1] == 0x80 && (text.data[i + 2] & 0xFE) == 0xA8) {
            put(w, text.data[i + 2] == 0xA8 ? "\\u2028" : "\\u2029");
            i += 2;
        } else {
            hats_buffer_append_byte(&w->out, c);
        }
    }
    put(w, "\"");
}

static bool need(writer *w, const hats_matrix_json *value, hats_json_type type, const char *name) {
    return value->type == type ||
           hats_matrix_json_wrong_type(value, name, hats_json_describe(type), w->error);
}

static bool put_number(writer *w, const hats_matrix_json *value, const hats_schema_member *member) {
    if (!need(w, value, HATS_JSON_NUMBER, member->name)) {
        return false;
    }
    bool is_negative;
    uint64_t magnitude;
    if (member->type == HATS_SCHEMA_INTEGER &&
        (!hats_matrix_json_integer(value, &is_negative, &magnitude) ||
         (magnitude > (uint64_t)INT64_MAX + is_negative && magnitude != LARGEST_AS_WRITTEN))) {
        return hats_fail_at(w->error, value->line, value->column,
                            "%s must be a 64-bit integer, with no fraction or exponent",
                            member->name);
    }
    return hats_number_append_canonical(&w->out, value->text) ||
           hats_fail_at(w->error, value->line, value->column, "%s is too large for a float64",
                        member->name);
}

static bool put_object(writer *w, const hats_matrix_json *object, const hats_schema_member *schema);

static bool put_array(writer *w, const hats_matrix_json *array, const hats_schema_member *member) {
    if (!need(w, array, HATS_JSON_ARRAY, member->name)) {
        return false;
    }
    const bool is_of_text = member->type == HATS_SCHEMA_TEXTS;
    for (const hats_matrix_json *item = array->first; item != NULL; item = item->next) {
        put(w, item == array->first ? "[" : ",");
        if (item->type == HATS_JSON_NULL) {
            put(w, is_of_text ? "\"\"" : "{}");
        } else if (!need(w, item, is_of_text ? HATS_JSON_STRING : HATS_JSON_OBJECT, "an element") ||
                   (!is_of_text && !put_object(w, item, member->members))) {
            return false;
        } else if (is_of_text) {
            put_string(w, item->text);
        }
    }
    put(w, array->count > 0 ? "]" : "");
    return true;
}

static int by_name_then_place(const void *left, const void *right) {
    const hats_matrix_json *a = *(const hats_matrix_json *const *)left;
    const hats_matrix_json *b = *(const hats_matrix_json *const *)right;
    const int order = hats_bytes_compare(a->name, b->name);
    return order != 0 ? order : (a->start > b->start) - (a->start < b->start);
}

static void note_repeat(writer *w, const hats_matrix_json *member) {
    hats_parser_notes_add(w->notes, member->line, member->name,
                          "is repeated, and the hash covers only one of its values");
}

static bool put_text_map(writer *w, const hats_matrix_json *map, const char *name) {
    if (!need(w, map, HATS_JSON_OBJECT, name)) {
        return false;
    }
    if (map->count == 0) {
        w->forms_that_matter |= KEEP_EMPTY_MAPS;
        put(w, (w->form & KEEP_EMPTY_MAPS) != 0 ? "{}" : "");
        return true;
    }
    const hats_matrix_json **entries = hats_matrix_json_sort(map, w->arena, by_name_then_place);
    if (entries == NULL) {
        return hats_out_of_memory(w->error);
    }
    put(w, "{");
    const char *gap = "";
    for (size_t i = 0; i < map->count; i++) {
        const hats_matrix_json *entry = entries[i];
        if (entry->type != HATS_JSON_NULL && !need(w, entry, HATS_JSON_STRING, "a map's value")) {
            return false;
        }
        if (i + 1 < map->count && hats_bytes_equal(entry->name, entries[i + 1]->name)) {
            note_repeat(w, entry);
        } else if (entry->type == HATS_JSON_STRING && entry->text.size > 0) {
            put(w, gap);
            gap = ",";
            put_string(w, entry->name);
            put(w, ":");
            put_string(w, entry->text);
        } else {
            hats_parser_notes_add(w->notes, entry->line, entry->name,
                                  "is an entry with no value, so the hash does not cover its name");
        }
    }
    put(w, "}");
    return true;
}

/* Writes nothing for a value that is dropped. */
static bool put_value(writer *w, const hats_matrix_json *value, const hats_schema_member *member) {
    const size_t start = w->out.size;
    switch (member->type) {
    case HATS_SCHEMA_TEXT:
    case HATS_SCHEMA_HASH:
        if (member->type == HATS_SCHEMA_TEXT && value->type == HATS_JSON_STRING &&
            value->text.size > 0) {
            put_string(w, value->text);
        }
        return need(w, value, HATS_JSON_STRING, member->name);
    case HATS_SCHEMA_FLOAT:
    case HATS_SCHEMA_INTEGER:
        return put_number(w, value, member);
    case HATS_SCHEMA_BOOL:
        put(w, value->type == HATS_JSON_TRUE ? "true" : "");
        return value->type == HATS_JSON_TRUE || value->type == HATS_JSON_FALSE ||
               hats_matrix_json_wrong_type(value, member->name, "true or false", w->error);
    case HATS_SCHEMA_TEXTS:
    case HATS_SCHEMA_OBJECTS:
        return put_array(w, value, member);
    case HATS_SCHEMA_TEXT_MAP:
        return put_text_map(w, value, member->name);
    default:
        if (!need(w, value, HATS_JSON_OBJECT, member->name) ||
            !put_object(w, value, member->members)) {
            return false;
        }
        if (member->type == HATS_SCHEMA_OBJECT_IF_ANYTHING && w->out.size == start + 2) {
            hats_buffer_truncate(&w->out, start);
        }
        return true;
    }
}

static const hats_schema_member *find_in(const hats_schema_member *schema, hats_bytes name) {
    while (schema->name != NULL && !is_named(name, schema->name)) {
        schema++;
    }
    return schema->name != NULL ? schema : NULL;
}

/* Makes `given` the value of a member that already has one. The loser must still be well typed. */
static bool repeat(writer *w, const hats_matrix_json *given, const hats_schema_member *member,
                   const hats_matrix_json **chosen) {
    if (member->type >= HATS_SCHEMA_TEXTS) {
        return hats_fail_at(w->error, given->line, given->column,
                            "%s is repeated, and Matrix would merge the two; keep one",
                            member->name);
    }
    note_repeat(w, given);
    const size_t start = w->out.size;
    const bool ok = (*chosen)->type == HATS_JSON_NULL || put_value(w, *chosen, member);
    hats_buffer_truncate(&w->out, start);
    *chosen = given->type != HATS_JSON_NULL ? given : *chosen;
    return ok;
}

static bool choose_values(writer *w, const hats_matrix_json *object,
                          const hats_schema_member *schema, const hats_matrix_json **chosen) {
    for (const hats_matrix_json *given = object->first; given != NULL; given = given->next) {
        const hats_schema_member *member = find_in(schema, given->name);
        if (member == NULL) {
            hats_parser_notes_add(w->notes, given->line, given->name,
                                  "is unknown to Matrix, so the hash does not cover it");
            continue;
        }
        if (!hats_bytes_is(given->name, member->name)) {
            hats_parser_notes_add(w->notes, given->line, given->name,
                                  "is hashed under its name in lower case");
        }
        const hats_matrix_json **place = &chosen[member - schema];
        if (*place == NULL) {
            *place = given;
        } else if (!repeat(w, given, member, place)) {
            return false;
        }
    }
    return true;
}

static bool put_object(writer *w, const hats_matrix_json *object,
                       const hats_schema_member *schema) {
    const hats_matrix_json *chosen[HATS_SCHEMA_MAX_MEMBERS] = {NULL};
    if (!choose_values(w, object, schema, chosen)) {
        return false;
    }
    put(w, "{");
    const size_t opened = w->out.size;
    for (size_t i = 0; schema[i].name != NULL; i++) {
        const bool is_given = chosen[i] != NULL && chosen[i]->type != HATS_JSON_NULL;
        if (!is_given && schema[i].type != HATS_SCHEMA_OBJECT_ALWAYS) {
            continue;
        }
        const size_t start = w->out.size;
        hats_buffer_printf(&w->out, "%s\"%s\":", start > opened ? "," : "", schema[i].name);
        const size_t named = w->out.size;
        if (!is_given) {
            put(w, "{}");
        } else if (!put_value(w, chosen[i], &schema[i])) {
            return false;
        }
        if (w->out.size == named) {
            hats_buffer_truncate(&w->out, start);
        }
    }
    put(w, "}");
    return true;
}

static hats_matrix_document_kind guess_kind(const hats_matrix_json *tree) {
    const bool has_root = hats_matrix_document_member(tree, "root") != NULL;
    if (has_root != (hats_matrix_document_member(tree, "frame") != NULL)) {
        return has_root ? HATS_DOCUMENT_PLAN : HATS_DOCUMENT_INTENT;
    }
    int64_t lead_of_plan = 0;
    for (const hats_matrix_json *member = tree->first; member != NULL; member = member->next) {
        lead_of_plan += (find_in(hats_plan_schema, member->name) != NULL) -
                        (find_in(hats_intent_schema, member->name) != NULL);
    }
    return lead_of_plan > 0 ? HATS_DOCUMENT_PLAN : HATS_DOCUMENT_INTENT;
}

static bool try_form(writer *w, hats_matrix_document *document) {
    hats_buffer_truncate(&w->out, 0);
    const bool is_plan = document->kind == HATS_DOCUMENT_PLAN;
    if (!put_object(w, document->tree, is_plan ? hats_plan_schema : hats_intent_schema)) {
        return false;
    }
    if (w->out.failed || document->liberties.failed) {
        return hats_out_of_memory(w->error);
    }
    uint8_t hash[HATS_HASH_SIZE];
    hats_sha256(w->out.data, w->out.size, hash);
    if (w->form == SHORT_ESCAPES) {
        document->depends_on_go = true;
        memcpy(document->later_go_hash, hash, sizeof hash);
    }
    if (w->form != 0 && !hats_bytes_is(document->claimed, hats_hex32(hash).text)) {
        return true;
    }
    memcpy(document->hash, hash, sizeof hash);
    document->hashed = (hats_bytes){
        (const uint8_t *)hats_arena_copy(w->arena, w->out.data, w->out.size), w->out.size};
    return document->hashed.data != NULL || hats_out_of_memory(w->error);
}

bool hats_matrix_document_read(hats_bytes text, hats_matrix_document_kind kind, hats_arena *arena,
                               hats_matrix_document *document, hats_error *error) {
    *document = (hats_matrix_document){.tree = hats_matrix_json_read(text, true, arena, error),
                                       .liberties.arena = arena};
    if (document->tree == NULL) {
        return false;
    }
    document->kind = kind != HATS_DOCUMENT_EITHER ? kind : guess_kind(document->tree);
    document->claimed = hats_matrix_document_text(document->tree, "hash");
    writer w = {.notes = &document->liberties, .arena = arena, .error = error};
    bool ok = true;
    for (; ok && w.form < FORM_COUNT; w.form++) {
        ok = (w.form & ~w.forms_that_matter) != 0 || try_form(&w, document);
        w.notes = NULL;
    }
    hats_buffer_free(&w.out);
    return ok;
}

void hats_matrix_document_hash_stored(const hats_matrix_document *document, hats_bytes text,
                                      uint8_t hash[32]) {
    const hats_matrix_json *member = hats_matrix_json_member(document->tree, "hash");
    size_t start = text.size;
    size_t end = text.size;
    /* Offsets count UTF-8, so they may pass the end of text that was stored as UTF-16. */
    if (member != NULL && member->end < text.size) {
        start = member->start;
        end = member->end;
        if (text.data[start - 1] == ',') {
            start--;
        } else if (text.data[end] == ',') {
            end++;
        }
    }
    hats_sha256_state state;
    hats_sha256_init(&state);
    hats_sha256_update(&state, text.data, start);
    hats_sha256_update(&state, text.data + end, text.size - end);
    hats_sha256_final(&state, hash);
}
