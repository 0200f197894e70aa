/* Reads a bundle, or a public key file, in bounded memory. It verifies nothing. Errors carry a
 * position but no file name: see hats_error_in_file. */
#ifndef HATS_BUNDLE_READ_H
#define HATS_BUNDLE_READ_H

#include "base/source.h"
#include "bundle/bundle.h"

/* A member that is missing or is not spelt as its kind must be. */
typedef struct {
    const char *member; /* NULL if the node or seal is not an object */
    const char *expected;
    char actual[128];
    const char *cause; /* a phrase such as "it is missing" */
    uint64_t line;
} hats_misspelling;

typedef struct {
    hats_bytes bytes[HATS_FAMILY_COUNT];
    const char *unreadable[HATS_FAMILY_COUNT]; /* why there are no bytes, or NULL */
    uint64_t line[HATS_FAMILY_COUNT];
} hats_signatures;

/* Members of a node, and then those that only a seal has. */
typedef enum {
    HATS_MEMBER_NODE_INDEX,
    HATS_MEMBER_ACTION_TYPE,
    HATS_MEMBER_PAYLOAD_HASH,
    HATS_MEMBER_TIMESTAMP,
    HATS_MEMBER_PREDECESSOR_HASH,
    HATS_MEMBER_NODE_HASH,
    HATS_MEMBER_LINES,
    HATS_MEMBER_KEY_ID,
    HATS_MEMBER_SIGNATURES,
    HATS_MEMBER_NODE_COUNT,
    HATS_MEMBER_COUNT,
} hats_entry_member;

/* A node or the seal. It lasts until the visitor returns. */
typedef struct {
    uint64_t position; /* of a node, from 0; for the seal, the number of nodes */
    uint64_t line;
    bool has[HATS_MEMBER_COUNT]; /* the member is there, and well spelt */
    uint64_t member_line[HATS_MEMBER_COUNT];
    hats_misspelling misspellings[HATS_MEMBER_COUNT];
    size_t misspelling_count; /* any makes it malformed */

    hats_node_body body;
    uint8_t node_hash[HATS_HASH_SIZE];
    hats_bytes lines; /* a span's digests */
    uint64_t node_count;
    uint8_t key_id[HATS_HASH_SIZE];
    hats_signatures signatures;
} hats_bundle_entry;

typedef struct {
    uint64_t node_count;
    uint8_t head_hash[HATS_HASH_SIZE]; /* zeros if the last node is malformed */
    uint8_t content_hash[HATS_HASH_SIZE];
    bool has_seal;
} hats_bundle_summary;

/* Called in this order, whatever the file's: header, each node, the seal if there is one. Any may
 * be NULL. To stop, fill `error` and return false. The header lasts until hats_bundle_read returns.
 */
typedef struct {
    bool (*header)(void *context, const hats_bundle_header *header, hats_error *error);
    bool (*node)(void *context, const hats_bundle_entry *node, hats_error *error);
    bool (*seal)(void *context, const hats_bundle_entry *seal, const hats_bundle_summary *summary,
                 hats_error *error);

    /* A member that no hash covers, such as "signatures.note": just after the node or seal that has
     * it (`in_entry`), or for the rest of the bundle just after the header. */
    bool (*unsigned_member)(void *context, bool in_entry, const char *path, uint64_t line,
                            hats_error *error);
    void *context;
} hats_bundle_visitor;

typedef struct {
    /* Reads at any offset. Header members may follow the nodes, so the file is first skimmed. */
    bool (*peek)(void *context, uint64_t offset, uint8_t *out, size_t size, size_t *got,
                 hats_error *error);
    void *peek_context;
    hats_source stream; /* the same bytes from the start: all that is reported was read from here */
    hats_cpu cpu;
} hats_bundle_input;

/* `position` is at the start of the file, and must outlive the input. */
hats_bundle_input hats_bundle_input_of_file(hats_file_position *position, hats_cpu cpu);

/* On false, what the visitor has seen so far is not a bundle's. */
HATS_MUST_USE bool hats_bundle_read(const hats_bundle_input *input,
                                    const hats_bundle_visitor *visitor,
                                    hats_bundle_summary *summary, hats_error *error);

/* The same for a seekable file, which errors then name. */
HATS_MUST_USE bool hats_bundle_read_file(int fd, const char *name, hats_cpu cpu,
                                         const hats_bundle_visitor *visitor,
                                         hats_bundle_summary *summary, hats_error *error);

enum {
    HATS_KEY_FILE_MAX = 1024 * 1024
};

/* A file that holds one triple of public keys. A secret key file, which has the member
 * "hats_secret_key", is refused by name and never quoted. */
HATS_MUST_USE bool hats_public_key_parse(hats_bytes text, hats_public_key *key, hats_error *error);

#endif
