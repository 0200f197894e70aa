/* The parts of the bundle reader. */
#ifndef HATS_BUNDLE_INTERNAL_H
#define HATS_BUNDLE_INTERNAL_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/escape.h"
#include "bundle/read.h"
#include "canon/text.h"
#include "json/reader.h"

#define BUNDLE_LOG_ADVICE "if this is the log, name its bundle here, such as LOG.hats.json"

typedef struct {
    hats_json_reader *json;
    hats_cpu cpu;
    hats_error *error;
} bundle_parser;

typedef struct unsigned_member {
    const char *path;
    uint64_t line;
    struct unsigned_member *next;
} unsigned_member;

/* Holds what was read of one part of the file, and lists its members that no hash covers. */
typedef struct {
    hats_arena arena;
    unsigned_member *first_unsigned;
    unsigned_member *last_unsigned;
} bundle_store;

/* ---- values.c ---- */

enum {
    MEMBER_UNKNOWN = -1,
    MEMBER_NONE_LEFT = -2
};

/* The members that a kind of object has. A NULL name is one that this kind lacks. */
typedef struct {
    const char *const *names;
    size_t count;
    const char *path; /* of the object, with a final dot, for naming its unknown members */
} object_shape;

/* Reads the next name, and the first token of its value. `*member` is its place in the shape, or
 * one of the two constants. An unknown member is noted in `store`; the caller skips its value. */
HATS_MUST_USE bool hats_bundle_next_member(bundle_parser *parser, const object_shape *shape,
                                           bundle_store *store, int32_t *member,
                                           hats_json_token *value);

/* Each returns NULL, or what is wrong with the token as a phrase. */
const char *hats_bundle_text(const hats_json_token *token, char text[HATS_TEXT_MAX + 1]);
const char *hats_bundle_hash(const hats_json_token *token, uint8_t hash[HATS_HASH_SIZE]);
const char *hats_bundle_time(const hats_json_token *token, int64_t *milliseconds);
const char *hats_bundle_count(const hats_json_token *token, uint64_t *count);

/* The token as a message shows it. */
hats_excerpt_text hats_bundle_show(const hats_json_token *token);

/* Reads the triple that starts with `first`. What it lacks is not an error: see `unreadable`. */
HATS_MUST_USE bool hats_bundle_read_triple(bundle_parser *parser, const hats_json_token *first,
                                           const char *path, bundle_store *store,
                                           hats_signatures *triple);

/* Makes a public key of a triple. */
HATS_MUST_USE bool hats_bundle_key_of(const hats_signatures *triple, hats_public_key *key,
                                      hats_error *error);

/* ---- entry.c ---- */

typedef struct {
    hats_bundle_entry entry;
    bundle_store store;
    char action_type[HATS_TEXT_MAX + 1];
} entry_reader;

/* Replaces the reader's entry with the node or seal that starts with `first`. */
HATS_MUST_USE bool hats_bundle_read_entry(bundle_parser *parser, const hats_json_token *first,
                                          bool is_seal, entry_reader *reader);

/* ---- header.c ---- */

typedef enum {
    TOP_SCHEMA_VERSION,
    TOP_BUNDLE_ID,
    TOP_SESSION_ID,
    TOP_TENANT_ID,
    TOP_CREATED_AT,
    TOP_NODES,
    TOP_ATTRIBUTES, /* optional from here on */
    TOP_KEYS,
    TOP_SEAL,
    TOP_COUNT,
} top_member;

extern const object_shape hats_bundle_shape;

typedef struct {
    hats_bundle_header header;
    bundle_store store;
    bool has[TOP_COUNT];
    hats_buffer attributes;
    hats_buffer keys;

    /* The first misspelling waits until the end, since another major version explains it better. */
    bool is_misspelt;
    hats_error misspelling;
} header_reader;

/* Reads a member other than the nodes and the seal. */
HATS_MUST_USE bool hats_bundle_read_header_member(bundle_parser *parser, top_member member,
                                                  const hats_json_token *value,
                                                  header_reader *reader);
void hats_bundle_note_misspelling(header_reader *reader, const char *member,
                                  const hats_json_token *value, const char *cause);

/* Fails for what was misspelt or missing in the object that started with `first`. */
HATS_MUST_USE bool hats_bundle_finish_header(header_reader *reader, const hats_json_token *first,
                                             hats_error *error);
void hats_bundle_free_header(header_reader *reader);

#endif
