/* The top-level members other than the nodes and the seal. */
#include "bundle/internal.h"

#include "base/suggest.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const top_members[TOP_COUNT] = {
    [TOP_SCHEMA_VERSION] = "schema_version",
    [TOP_BUNDLE_ID] = "bundle_id",
    [TOP_SESSION_ID] = "session_id",
    [TOP_TENANT_ID] = "tenant_id",
    [TOP_CREATED_AT] = "created_at",
    [TOP_NODES] = "nodes",
    [TOP_ATTRIBUTES] = "attributes",
    [TOP_KEYS] = "keys",
    [TOP_SEAL] = "seal",
};

const object_shape hats_bundle_shape = {top_members, TOP_COUNT, ""};

void hats_bundle_note_misspelling(header_reader *reader, const char *member,
                                  const hats_json_token *value, const char *cause) {
    if (!reader->is_misspelt) {
        reader->is_misspelt = true;
        const char *quote =
            value->type == HATS_JSON_STRING || value->type == HATS_JSON_NAME ? "\"" : "";
        (void)hats_fail_at(&reader->misspelling, value->line, value->column,
                           "%s cannot be %s%s%s: %s", member, quote, hats_bundle_show(value).text,
                           quote, cause);
    }
}

static bool take_digits(hats_bytes *cursor, hats_bytes *digits) {
    size_t size = 0;
    while (size < cursor->size && hats_ascii_is_digit(cursor->data[size])) {
        size++;
    }
    return size > 0 && hats_take(cursor, size, digits);
}

static bool is_minor_and_patch(hats_bytes text) {
    hats_bytes digits;
    return hats_take_one_of(&text, ".") && take_digits(&text, &digits) &&
           hats_take_one_of(&text, ".") && take_digits(&text, &digits) && text.size == 0;
}

/* Another major version is refused by name however the rest is written, since it may differ there
 * too. Digits with a leading zero name no version. */
static bool read_version(const hats_json_token *value, header_reader *reader, hats_error *error) {
    hats_bytes rest = value->text;
    hats_bytes major = {NULL, 0};
    const bool names_major =
        take_digits(&rest, &major) && (major.size == 1 || major.data[0] != '0');
    const bool is_ours = hats_bytes_is(major, "1");
    if (names_major && !is_ours) {
        return hats_fail_at(error, value->line, value->column,
                            "schema_version is %s, but this hats reads major version 1 only; use a "
                            "verifier for major version %s",
                            hats_bundle_show(value).text, hats_excerpt(major).text);
    }
    if (value->type != HATS_JSON_STRING || !is_ours || !is_minor_and_patch(rest)) {
        hats_bundle_note_misspelling(reader, "schema_version", value,
                                     "it is not a string such as \"1.0.0\"");
    }
    return true;
}

static bool read_text(const char *member, const hats_json_token *value, header_reader *reader,
                      const char **text, hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    const char *wrong = hats_bundle_text(value, normal);
    if (wrong != NULL) {
        hats_bundle_note_misspelling(reader, member, value, wrong);
    }
    *text = hats_arena_text(&reader->store.arena, wrong == NULL ? normal : "");
    return *text != NULL || hats_out_of_memory(error);
}

static bool read_attributes(bundle_parser *parser, header_reader *reader) {
    hats_json_token token;
    while (hats_json_next(parser->json, &token, parser->error)) {
        if (token.type == HATS_JSON_OBJECT_END) {
            return true;
        }
        if (!hats_is_attribute_name(token.text)) {
            token.type = HATS_JSON_STRING;
            hats_bundle_note_misspelling(reader, "an attribute's name", &token,
                                         "it is not 1 to 64 of a-z, 0-9, _, . and -");
        }
        hats_attribute attribute = {
            hats_arena_copy(&reader->store.arena, token.text.data, token.text.size), NULL};
        if (attribute.name == NULL) {
            return hats_out_of_memory(parser->error);
        }
        char member[96];
        snprintf(member, sizeof member, "the attribute \"%.64s\"", attribute.name);
        if (!hats_json_next(parser->json, &token, parser->error) ||
            !read_text(member, &token, reader, &attribute.value, parser->error) ||
            !hats_json_skip(parser->json, &token, parser->error)) {
            break;
        }
        hats_buffer_append(&reader->attributes, &attribute, sizeof attribute);
    }
    return false;
}

static bool read_keys(bundle_parser *parser, header_reader *reader) {
    hats_json_token token;
    for (size_t count = 0; hats_json_next(parser->json, &token, parser->error); count++) {
        if (token.type == HATS_JSON_ARRAY_END) {
            return true;
        }
        if (count == HATS_BUNDLE_MAX_KEYS) {
            return hats_fail_at(parser->error, token.line, token.column,
                                "keys has more than the limit of %d entries", HATS_BUNDLE_MAX_KEYS);
        }
        char path[32];
        snprintf(path, sizeof path, "keys.%zu.", count);
        hats_signatures triple;
        hats_public_key key;
        hats_error wrong;
        if (!hats_bundle_read_triple(parser, &token, path, &reader->store, &triple)) {
            break;
        }
        if (hats_bundle_key_of(&triple, &key, &wrong)) {
            hats_buffer_append(&reader->keys, &key, sizeof key);
        } else if (!reader->is_misspelt) {
            reader->is_misspelt = true;
            (void)hats_fail_at(&reader->misspelling, token.line, token.column, "keys[%zu]: %s",
                               count, wrong.message);
        }
    }
    return false;
}

bool hats_bundle_read_header_member(bundle_parser *parser, top_member member,
                                    const hats_json_token *value, header_reader *reader) {
    hats_bundle_header *header = &reader->header;
    const char *name = top_members[member];
    const char *wrong = NULL;
    bool ok = true;
    if (member == TOP_SCHEMA_VERSION) {
        ok = read_version(value, reader, parser->error);
    } else if (member == TOP_BUNDLE_ID) {
        const bool is_uuid =
            value->type == HATS_JSON_STRING && hats_uuid_parse(value->text, header->bundle_id);
        wrong = is_uuid ? NULL : "it is not a UUID of 8-4-4-4-12 hex digits";
    } else if (member == TOP_SESSION_ID || member == TOP_TENANT_ID) {
        const char **text = member == TOP_SESSION_ID ? &header->session_id : &header->tenant_id;
        ok = read_text(name, value, reader, text, parser->error);
    } else if (member == TOP_CREATED_AT) {
        wrong = hats_bundle_time(value, &header->created_at);
    } else if (member == TOP_ATTRIBUTES && value->type == HATS_JSON_OBJECT) {
        return read_attributes(parser, reader);
    } else if (member == TOP_KEYS && value->type == HATS_JSON_ARRAY) {
        return read_keys(parser, reader);
    } else if (value->type != HATS_JSON_NULL) {
        wrong = member == TOP_KEYS ? "it must be an array" : "it must be an object";
    }
    if (wrong != NULL) {
        hats_bundle_note_misspelling(reader, name, value, wrong);
    }
    return ok && hats_json_skip(parser->json, value, parser->error);
}

/* What an object with no nodes is instead, by a member that gives it away. */
static const char *other_kind_of_file(const header_reader *reader) {
    static const char *const kinds[][2] = {
        {"ml_dsa_65", "this is a public key file, not a bundle; give it with --key"},
        {"hats_secret_key", "this is a secret key file, not a bundle; keep it private"},
        {"hats_excerpt", "this is an excerpt; name its bundle here, and give this with --excerpt"},
        {"hats_salt_seed", "this is a seed; name its bundle here, and give this with --salt-seed"},
        {"checkpoint", "this is a journal's receipt, not a bundle; use `hats receipt verify`"},
        {"run_digest", "this is the result of a run, not a bundle"},
    };
    const char *advice = NULL;
    for (const unsigned_member *found = reader->store.first_unsigned; found; found = found->next) {
        for (size_t i = 0; i < HATS_COUNT(kinds) && advice == NULL; i++) {
            advice = strcmp(found->path, kinds[i][0]) == 0 ? kinds[i][1] : NULL;
        }
    }
    return reader->has[TOP_NODES] ? NULL : advice;
}

static bool fail_missing(const header_reader *reader, const char *name,
                         const hats_json_token *first, hats_error *error) {
    hats_suggestion suggestion = {.typed = name};
    for (const unsigned_member *found = reader->store.first_unsigned; found; found = found->next) {
        hats_suggestion_offer(&suggestion, found->path);
    }
    if (suggestion.nearest != NULL) {
        return hats_fail_at(error, first->line, first->column,
                            "the bundle has no \"%s\"; is \"%s\" meant to be that member?", name,
                            suggestion.nearest);
    }
    if (reader->has[TOP_NODES]) {
        return hats_fail_at(error, first->line, first->column, "the bundle has no \"%s\"", name);
    }
    return hats_fail_at(error, first->line, first->column,
                        "this is not a HATS bundle: it has no \"%s\"; " BUNDLE_LOG_ADVICE, name);
}

static int compare_attributes(const void *a, const void *b) {
    return strcmp(((const hats_attribute *)a)->name, ((const hats_attribute *)b)->name);
}

bool hats_bundle_finish_header(header_reader *reader, const hats_json_token *first,
                               hats_error *error) {
    const char *advice = other_kind_of_file(reader);
    if (advice != NULL) {
        return hats_fail_at(error, first->line, first->column, "%s", advice);
    }
    for (size_t member = 0; member < TOP_ATTRIBUTES; member++) {
        if (!reader->has[member]) {
            return fail_missing(reader, top_members[member], first, error);
        }
    }
    if (reader->is_misspelt) {
        *error = reader->misspelling;
        return false;
    }
    if (reader->attributes.failed || reader->keys.failed) {
        return hats_out_of_memory(error);
    }
    hats_bundle_header *header = &reader->header;
    header->keys = (const void *)reader->keys.data;
    header->key_count = reader->keys.size / sizeof *header->keys;
    header->attributes = (const void *)reader->attributes.data;
    header->attribute_count = reader->attributes.size / sizeof *header->attributes;
    if (header->attribute_count > 0) {
        qsort(reader->attributes.data, header->attribute_count, sizeof *header->attributes,
              compare_attributes);
    }
    return true;
}

void hats_bundle_free_header(header_reader *reader) {
    hats_arena_free(&reader->store.arena);
    hats_buffer_free(&reader->attributes);
    hats_buffer_free(&reader->keys);
    *reader = (header_reader){0};
}
