/* A public key file: one triple. */
#include "bundle/internal.h"

static bool refuse_other_files(const bundle_store *store, hats_error *error) {
    for (const unsigned_member *found = store->first_unsigned; found; found = found->next) {
        if (strcmp(found->path, "hats_secret_key") == 0) {
            return hats_fail(error, "this is a secret key; give the public one, NAME.pub.json");
        }
        if (strcmp(found->path, "nodes") == 0) {
            return hats_fail(error, "this is a bundle, not a public key; a bundle cannot vouch for "
                                    "itself, so get the key from its signer");
        }
    }
    return true;
}

static bool has_line_starting(hats_bytes text, const char *start) {
    for (hats_bytes line; !hats_bytes_start_with(text, start);) {
        const uint8_t *end = text.size > 0 ? memchr(text.data, '\n', text.size) : NULL;
        if (end == NULL || !hats_take(&text, (size_t)(end - text.data) + 1, &line)) {
            return false;
        }
    }
    return true;
}

static bool parse(bundle_parser *parser, bundle_store *store, hats_public_key *key) {
    hats_json_token token;
    hats_signatures triple;
    if (!hats_json_next(parser->json, &token, parser->error)) {
        return false;
    }
    if (token.type != HATS_JSON_OBJECT) {
        return hats_fail_at(parser->error, token.line, token.column,
                            "a public key file holds a JSON object, not %s",
                            hats_json_describe(token.type));
    }
    return hats_bundle_read_triple(parser, &token, "", store, &triple) &&
           hats_json_next(parser->json, &token, parser->error) &&
           refuse_other_files(store, parser->error) &&
           hats_bundle_key_of(&triple, key, parser->error);
}

bool hats_public_key_parse(hats_bytes text, hats_public_key *key, hats_error *error) {
    if (has_line_starting(text, "signers:")) {
        return hats_fail(error, "this is a trust file, not a public key; give it with --trust");
    }
    bundle_parser parser = {hats_json_new(&(hats_json_options){0}), HATS_CPU_PORTABLE, error};
    if (parser.json == NULL) {
        return hats_out_of_memory(error);
    }
    bundle_store store = {0};
    hats_json_start_bytes(parser.json, text);
    const bool ok = parse(&parser, &store, key);
    hats_arena_free(&store.arena);
    hats_json_free(parser.json);
    return ok;
}
