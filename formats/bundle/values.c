/* The kinds of value in a bundle, and the walk over an object's members. */
#include "bundle/internal.h"

#include "base/hex.h"
#include "base/number.h"
#include "canon/time.h"

#include <stdio.h>

static const char not_a_string[] = "it is not a string";

static bool note_unsigned(bundle_store *store, const char *path, const hats_json_token *name,
                          hats_error *error) {
    char text[256];
    snprintf(text, sizeof text, "%s%s", path, hats_excerpt(name->text).text);
    unsigned_member *noted = hats_arena_alloc(&store->arena, sizeof *noted);
    const char *kept = hats_arena_text(&store->arena, text);
    if (noted == NULL || kept == NULL) {
        return hats_out_of_memory(error);
    }
    *noted = (unsigned_member){kept, name->line, NULL};
    *(store->last_unsigned != NULL ? &store->last_unsigned->next : &store->first_unsigned) = noted;
    store->last_unsigned = noted;
    return true;
}

static bool find_member(const object_shape *shape, const hats_json_token *name, int32_t *member,
                        hats_error *error) {
    *member = MEMBER_UNKNOWN;
    for (size_t i = 0; i < shape->count; i++) {
        if (shape->names[i] != NULL && hats_bytes_is_any_case(name->text, shape->names[i])) {
            *member = (int32_t)i;
            return hats_bytes_is(name->text, shape->names[i]) ||
                   hats_fail_at(error, name->line, name->column,
                                "the member \"%s\" differs from \"%s\" only in letter case, and "
                                "some readers would take one for the other",
                                hats_excerpt(name->text).text, shape->names[i]);
        }
    }
    return true;
}

bool hats_bundle_next_member(bundle_parser *parser, const object_shape *shape, bundle_store *store,
                             int32_t *member, hats_json_token *value) {
    hats_json_token name;
    if (!hats_json_next(parser->json, &name, parser->error)) {
        return false;
    }
    if (name.type == HATS_JSON_OBJECT_END) {
        *member = MEMBER_NONE_LEFT;
        return true;
    }
    return find_member(shape, &name, member, parser->error) &&
           (*member != MEMBER_UNKNOWN || note_unsigned(store, shape->path, &name, parser->error)) &&
           hats_json_next(parser->json, value, parser->error);
}

const char *hats_bundle_text(const hats_json_token *token, char text[HATS_TEXT_MAX + 1]) {
    return token->type == HATS_JSON_STRING ? hats_text_normalise(token->text, text) : not_a_string;
}

const char *hats_bundle_hash(const hats_json_token *token, uint8_t hash[HATS_HASH_SIZE]) {
    if (token->type != HATS_JSON_STRING) {
        return not_a_string;
    }
    return hats_hex_decode(token->text, hash, HATS_HASH_SIZE) ? NULL : "it is not 64 hex digits";
}

const char *hats_bundle_time(const hats_json_token *token, int64_t *milliseconds) {
    return token->type == HATS_JSON_STRING ? hats_time_parse(token->text, 0, 0, milliseconds)
                                           : not_a_string;
}

const char *hats_bundle_count(const hats_json_token *token, uint64_t *count) {
    if (token->type != HATS_JSON_NUMBER) {
        return token->type == HATS_JSON_STRING ? "it is a string, not a number"
                                               : "it is not a number";
    }
    hats_bytes rest = token->text;
    const uint64_t too_large = UINT64_C(1) << 53;
    *count = hats_take_number_clamped(&rest, too_large);
    if (*count == too_large) {
        return "it is larger than 2^53-1";
    }
    if (rest.size > 0) {
        return "it is not written in digits only";
    }
    return NULL;
}

hats_excerpt_text hats_bundle_show(const hats_json_token *token) {
    const bool has_text = token->type == HATS_JSON_STRING || token->type == HATS_JSON_NUMBER;
    return hats_excerpt(has_text ? token->text : hats_bytes_of(hats_json_describe(token->type)));
}

static bool read_part(bundle_parser *parser, hats_family family, const hats_json_token *value,
                      hats_arena *arena, hats_signatures *triple) {
    const char *name = hats_families[family].name;
    hats_bytes hex = value->text;
    hats_bytes prefix;
    triple->line[family] = value->line;
    if (value->type != HATS_JSON_STRING) {
        triple->unreadable[family] = not_a_string;
        return true;
    }
    if (!hats_take(&hex, strlen(name), &prefix) || !hats_bytes_is_any_case(prefix, name) ||
        !hats_take_one_of(&hex, ":")) {
        triple->unreadable[family] = "it does not start with its family's name and a colon";
        return true;
    }
    uint8_t *bytes = hats_arena_alloc(arena, hex.size / 2);
    if (bytes == NULL) {
        return hats_out_of_memory(parser->error);
    }
    if (hats_hex_decode_on(parser->cpu, hex, bytes, hex.size / 2)) {
        triple->bytes[family] = (hats_bytes){bytes, hex.size / 2};
        triple->unreadable[family] = NULL;
    } else {
        triple->unreadable[family] = "it is not an even number of hex digits";
    }
    return true;
}

bool hats_bundle_read_triple(bundle_parser *parser, const hats_json_token *first, const char *path,
                             bundle_store *store, hats_signatures *triple) {
    const char *names[HATS_FAMILY_COUNT];
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        names[family] = hats_families[family].member;
        triple->bytes[family] = (hats_bytes){NULL, 0};
        triple->unreadable[family] = "it is missing";
        triple->line[family] = first->line;
    }
    if (first->type != HATS_JSON_OBJECT) {
        return hats_json_skip(parser->json, first, parser->error);
    }
    const object_shape shape = {names, HATS_FAMILY_COUNT, path};
    int32_t member = 0;
    hats_json_token value;
    while (hats_bundle_next_member(parser, &shape, store, &member, &value)) {
        if (member == MEMBER_NONE_LEFT) {
            return true;
        }
        if ((member >= 0 &&
             !read_part(parser, (hats_family)member, &value, &store->arena, triple)) ||
            !hats_json_skip(parser->json, &value, parser->error)) {
            break;
        }
    }
    return false;
}

bool hats_bundle_key_of(const hats_signatures *triple, hats_public_key *key, hats_error *error) {
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        const hats_family_spelling *spelling = &hats_families[family];
        const hats_bytes part = triple->bytes[family];
        if (triple->unreadable[family] != NULL) {
            return hats_fail_at(error, triple->line[family], 0,
                                "a public key needs \"%s\": \"%s:<hex>\", but %s", spelling->member,
                                spelling->name, triple->unreadable[family]);
        }
        if (part.size != spelling->key_size) {
            return hats_fail_at(error, triple->line[family], 0,
                                "the public key \"%s\" has %zu bytes, but must have %zu",
                                spelling->member, part.size, spelling->key_size);
        }
        memcpy(key->bytes + spelling->key_offset, part.data, part.size);
    }
    hats_sha3_256(key->bytes, sizeof key->bytes, key->id);
    return true;
}
