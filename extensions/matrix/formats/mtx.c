/* The sections and entries of a .mtx file. */
#include "mtx_parser.h"

#include "crypto/hash.h"

#define SKILL_SECTION "\xC2\xA7SKILL"
#define HASH_SECTION "\xC2\xA7HASH"

static bool read_entry(hats_mtx_parser *p);

static void skip_blanks(hats_mtx_parser *p) {
    while (hats_mtx_skip_type(p, HATS_MTX_NEWLINE)) {
    }
}

/* A line may end without its LF: what remains of it then starts the next entry. */
static bool end_line(hats_mtx_parser *p) {
    hats_mtx_skip_type(p, HATS_MTX_NEWLINE);
    hats_mtx_print(p, "\n");
    return true;
}

static bool read_assignment(hats_mtx_parser *p) {
    return hats_mtx_need(p, "=") && hats_mtx_value(p);
}

static bool copy_one_of(hats_mtx_parser *p, const char *const *choices, const char *expected) {
    for (; *choices != NULL; choices++) {
        if (hats_mtx_copy_if(p, *choices)) {
            return true;
        }
    }
    return hats_mtx_unexpected(p, expected);
}

static bool read_prompt_body(hats_mtx_parser *p) {
    static const char *const roles[] = {"system", "user", "assistant", NULL};
    hats_mtx_print(p, "prompt\n");
    for (;;) {
        skip_blanks(p);
        hats_mtx_skip_type(p, HATS_MTX_INDENT);
        if (hats_mtx_copy_if(p, "end")) {
            return end_line(p);
        }
        if (!copy_one_of(p, roles, "`system`, `user`, `assistant` or `end`") ||
            !hats_mtx_need(p, "=")) {
            return false;
        }
        if (p->next.type != HATS_MTX_STRING) {
            return hats_mtx_unexpected(p, "a string in quotes");
        }
        if (!hats_mtx_value(p)) {
            return false;
        }
        hats_mtx_print(p, "\n");
    }
}

static hats_bytes printed_since(const hats_mtx_parser *p, size_t start) {
    const bool has_any = !p->out.failed && p->out.size > start;
    return has_any ? (hats_bytes){p->out.data + start, p->out.size - start} : hats_bytes_of("");
}

static void keep(hats_mtx_parser *p, hats_bytes text, hats_bytes *kept) {
    if (text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"') {
        text = (hats_bytes){text.data + 1, text.size - 2};
    }
    const char *copy = hats_arena_copy(p->mtx->losses.arena, text.data, text.size);
    p->out.failed |= copy == NULL;
    *kept = (hats_bytes){(const uint8_t *)copy, copy != NULL ? text.size : 0};
}

/* Where the value of the pair `key` is to be kept, or NULL. */
static hats_bytes *place_for(hats_mtx_parser *p, hats_bytes key) {
    if (p->depth > 0 || !hats_bytes_is(p->section, SKILL_SECTION)) {
        return NULL;
    }
    return hats_bytes_is(key, "id")        ? &p->mtx->id
           : hats_bytes_is(key, "version") ? &p->mtx->version
                                           : NULL;
}

/* Bare hex does not make one token, so a stated digest is taken from the source, which the lexer
 * has read up to the `=`. */
static void keep_claimed_digest(hats_mtx_parser *p) {
    hats_bytes rest = p->lexer.rest;
    while (hats_take_one_of(&rest, " \t\"") != 0) {
    }
    hats_bytes digits = {rest.data, 0};
    while (digits.size <= 64 && hats_take_one_of(&rest, "0123456789abcdefABCDEF") != 0) {
        digits.size++;
    }
    if (digits.size == 64) {
        keep(p, digits, &p->mtx->claimed);
    }
}

/* The first part of the key, `last`, has been printed from `start`. */
static bool read_pair(hats_mtx_parser *p, size_t start, hats_bytes last) {
    while (hats_mtx_copy_if(p, ".")) {
        last = hats_mtx_copy(p);
    }
    const hats_bytes key = printed_since(p, start);
    if (hats_bytes_is(last, "prompt") && p->next.type == HATS_MTX_NEWLINE) {
        hats_mtx_lose(p, key, "names a prompt, and a prompt's name is not hashed");
        hats_buffer_truncate(&p->out, start);
        return read_prompt_body(p);
    }
    if (hats_bytes_is(p->section, HASH_SECTION)) {
        if (hats_bytes_is(key, "digest")) {
            keep_claimed_digest(p);
        } else if (!hats_bytes_is(key, "v") && !hats_bytes_is(key, "algo")) {
            hats_mtx_lose(p, key, "is in " HASH_SECTION ", none of which is hashed");
        }
    }
    hats_bytes *place = place_for(p, key);
    const size_t value_start = p->out.size + 1;
    if (!hats_mtx_need(p, "=") || !hats_mtx_pair_value(p)) {
        return false;
    }
    if (place != NULL) {
        keep(p, printed_since(p, value_start), place);
    }
    return end_line(p);
}

static bool read_general_entry(hats_mtx_parser *p) {
    const size_t start = p->out.size;
    const hats_bytes name = hats_mtx_copy(p);
    if (hats_mtx_at(p, ".") || hats_mtx_at(p, "=")) {
        return read_pair(p, start, name);
    }
    end_line(p);
    while (hats_mtx_skip_type(p, HATS_MTX_INDENT)) {
        hats_mtx_copy(p);
        if (!hats_mtx_need(p, "=")) {
            return false;
        }
        hats_mtx_copy(p);
        end_line(p);
    }
    return true;
}

static bool read_enum_members(hats_mtx_parser *p) {
    if (!hats_mtx_skip(p, "<")) {
        return hats_mtx_unexpected(p, "`<`");
    }
    bool has_members = false;
    while (!hats_mtx_at(p, ">") && !hats_mtx_at_line_end(p)) {
        if (!hats_mtx_skip(p, "|")) {
            hats_mtx_print(p, has_members ? "|" : "<");
            hats_mtx_copy(p);
            has_members = true;
        }
    }
    hats_mtx_print(p, has_members ? ">" : "");
    return hats_mtx_skip(p, ">") || hats_mtx_unexpected(p, "`>`");
}

static bool read_type(hats_mtx_parser *p) {
    const bool is_enum = hats_mtx_at(p, "enum");
    hats_mtx_copy(p);
    return (!is_enum || read_enum_members(p)) &&
           (!hats_mtx_copy_if(p, "[") || hats_mtx_need(p, "]"));
}

static bool read_modifier(hats_mtx_parser *p) {
    if (hats_mtx_copy_if(p, "required") || hats_mtx_copy_if(p, "optional")) {
        return true;
    }
    const hats_bytes key = p->next.spelling;
    if (hats_bytes_is(key, "hint") || hats_bytes_is(key, "max") || hats_bytes_is(key, "default")) {
        hats_mtx_copy(p);
    } else {
        hats_mtx_lose(p, key, "is no modifier that Matrix knows, and is hashed as `default`");
        hats_mtx_take(p);
        hats_mtx_print(p, "default");
    }
    return read_assignment(p);
}

static bool read_slot(hats_mtx_parser *p) {
    const size_t start = p->out.size;
    const hats_bytes word = hats_mtx_copy(p);
    if (hats_mtx_at(p, ".")) {
        return read_pair(p, start, word);
    }
    if (p->next.type != HATS_MTX_WORD) {
        return hats_mtx_unexpected(p, "the name of a slot");
    }
    hats_mtx_print(p, " ");
    hats_mtx_copy(p);
    if (!hats_mtx_need(p, ":") || !read_type(p)) {
        return false;
    }
    end_line(p);
    while (hats_mtx_skip_type(p, HATS_MTX_INDENT)) {
        if (!read_modifier(p)) {
            return false;
        }
        end_line(p);
    }
    return true;
}

static bool read_slot_name(hats_mtx_parser *p) {
    if (!hats_mtx_need(p, "slot") || !hats_mtx_need(p, ".")) {
        return false;
    }
    hats_mtx_copy(p);
    return true;
}

static bool read_condition(hats_mtx_parser *p) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "==", NULL};
    if (hats_mtx_at(p, "slot")) {
        return read_slot_name(p) && read_assignment(p);
    }
    if (hats_mtx_copy_if(p, "unknown")) {
        return true;
    }
    bool fits;
    if (hats_mtx_copy_if(p, "verb")) {
        fits = hats_mtx_need(p, "=");
    } else if (hats_mtx_copy_if(p, "confidence")) {
        fits = copy_one_of(p, comparisons, "a comparison");
    } else {
        fits = hats_mtx_unexpected(p, "`verb`, `confidence`, `slot` or `unknown`");
    }
    if (fits) {
        hats_mtx_copy(p);
    }
    return fits;
}

static bool read_on(hats_mtx_parser *p) {
    if (!hats_mtx_descend(p) || !read_condition(p)) {
        return false;
    }
    end_line(p);
    for (;;) {
        skip_blanks(p);
        if (p->next.type == HATS_MTX_END || p->next.type == HATS_MTX_SECTION) {
            return hats_mtx_unexpected(p, "the `end` of an `on` block");
        }
        hats_mtx_skip_type(p, HATS_MTX_INDENT);
        if (hats_mtx_copy_if(p, "end")) {
            p->depth--;
            return end_line(p);
        }
        if (!read_entry(p)) {
            return false;
        }
    }
}

static bool read_argument(hats_mtx_parser *p) {
    if (hats_mtx_at(p, "slot")) {
        hats_mtx_slot_path(p);
        return true;
    }
    const bool has_name = hats_mtx_copy(p).size > 0;
    if (!hats_mtx_skip(p, "=")) {
        return true;
    }
    hats_mtx_print(p, has_name ? "=" : "");
    return hats_mtx_value(p);
}

static bool read_resolve(hats_mtx_parser *p) {
    static const char *const functions[] = {"cortex.find", "cortex.resolve", "cortex.context",
                                            NULL};
    if (!read_slot_name(p)) {
        return false;
    }
    hats_mtx_print(p, " <- ");
    if (!(hats_mtx_skip(p, "<-") || hats_mtx_unexpected(p, "`<-`")) ||
        !copy_one_of(p, functions, "`cortex.find`, `cortex.resolve` or `cortex.context`") ||
        !hats_mtx_need(p, "(")) {
        return false;
    }
    const char *gap = "";
    while (!hats_mtx_at(p, ")") && !hats_mtx_at_line_end(p)) {
        if (hats_mtx_skip(p, ",")) {
            continue;
        }
        hats_mtx_print(p, gap);
        gap = ",";
        if (!read_argument(p)) {
            return false;
        }
    }
    return hats_mtx_need(p, ")") && end_line(p);
}

/* An `unknown` or `clarify` block. */
static bool read_question(hats_mtx_parser *p) {
    if (!read_slot_name(p)) {
        return false;
    }
    for (;;) {
        hats_mtx_print(p, "\n");
        skip_blanks(p);
        if (!hats_mtx_skip_type(p, HATS_MTX_INDENT) || hats_mtx_at(p, "end")) {
            return hats_mtx_need(p, "end") && end_line(p);
        }
        hats_mtx_copy(p);
        if (!read_assignment(p)) {
            return false;
        }
    }
}

static bool read_entry(hats_mtx_parser *p) {
    static const struct {
        const char *keyword;
        const char *printed;
        bool (*read)(hats_mtx_parser *p);
    } entries[] = {
        {"on", "on ", read_on},
        {"prompt", "", read_prompt_body},
        {"resolve", "resolve ", read_resolve},
        {"unknown", "unknown ", read_question},
        {"clarify", "clarify ", read_question},
    };
    for (size_t i = 0; i < HATS_COUNT(entries); i++) {
        if (hats_mtx_skip(p, entries[i].keyword)) {
            hats_mtx_print(p, entries[i].printed);
            return entries[i].read(p);
        }
    }
    return read_general_entry(p);
}

static bool read_section_entry(hats_mtx_parser *p) {
    if (p->next.type == HATS_MTX_INDENT) {
        return hats_mtx_unexpected(p, "an entry in the first column");
    }
    if (hats_mtx_at(p, "none") || p->next.type == HATS_MTX_URI) {
        hats_mtx_copy(p);
        return end_line(p);
    }
    return hats_mtx_at(p, "slot") ? read_slot(p) : read_entry(p);
}

static bool read_sections(hats_mtx_parser *p) {
    skip_blanks(p);
    while (p->next.type != HATS_MTX_END) {
        if (p->next.type != HATS_MTX_SECTION) {
            return hats_mtx_unexpected(p, "a section such as " SKILL_SECTION);
        }
        const size_t start = p->out.size;
        p->section = hats_mtx_copy(p);
        hats_mtx_print(p, "\n");
        for (skip_blanks(p); p->next.type != HATS_MTX_END && p->next.type != HATS_MTX_SECTION;
             skip_blanks(p)) {
            if (!read_section_entry(p)) {
                return false;
            }
        }
        if (hats_bytes_is(p->section, HASH_SECTION)) {
            hats_buffer_truncate(&p->out, start);
        }
    }
    if (p->section.size == 0) {
        hats_mtx_lose(p, hats_bytes_of(SKILL_SECTION),
                      "is missing, as is every other section, so the digest is that of no text");
    }
    if (p->lexer.rest.size > 0) {
        hats_mtx_lose(p, hats_bytes_of("NUL"), "ends the file, and what follows is not hashed");
    }
    return true;
}

static bool finish(hats_mtx_parser *p, hats_arena *arena) {
    const char *text = hats_arena_copy(arena, hats_buffer_text(&p->out), p->out.size);
    if (text == NULL || p->out.failed || p->mtx->losses.failed) {
        return hats_out_of_memory(p->error);
    }
    p->mtx->canonical = (hats_bytes){(const uint8_t *)text, p->out.size};
    hats_sha256(text, p->out.size, p->mtx->digest);
    return true;
}

bool hats_mtx_read(hats_bytes source, hats_arena *arena, hats_mtx *mtx, hats_error *error) {
    *mtx = (hats_mtx){.losses.arena = arena};
    hats_mtx_parser parser = {.mtx = mtx, .error = error};
    bool ok = hats_mtx_lexer_start(&parser.lexer, source) || hats_out_of_memory(error);
    if (ok) {
        parser.next = hats_mtx_next(&parser.lexer);
        ok = read_sections(&parser) && finish(&parser, arena);
    }
    hats_mtx_lexer_free(&parser.lexer);
    hats_buffer_free(&parser.out);
    return ok;
}
