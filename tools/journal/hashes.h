/* Every hash that docs/reference/journal-format.md defines. */
#ifndef HATS_JOURNAL_HASHES_H
#define HATS_JOURNAL_HASHES_H

#include "merkle/mmr.h"
#include "merkle/smt.h"

/* The state of a journal after some number of entries. */
typedef struct {
    uint64_t entries;
    uint8_t log[HATS_HASH_SIZE];
    uint8_t heads[HATS_HASH_SIZE];
    uint8_t edges[HATS_HASH_SIZE];
    uint8_t overall[HATS_HASH_SIZE];
} hats_journal_roots;

/* Sets `overall` from the other members. */
void hats_journal_roots_bind(hats_journal_roots *roots);

extern const hats_mmr_rules hats_journal_log_rules;
void hats_journal_tree_rules(hats_smt_rules *rules);

/* RFC 9162's leaf hash and tree hash. */
void hats_journal_entry_hash(hats_bytes envelope, uint8_t hash[HATS_HASH_SIZE]);
void hats_journal_log_root(const hats_mmr *log, uint8_t root[HATS_HASH_SIZE]);

/* A key of the heads or of the edges. Its value is the number of an entry. */
typedef struct {
    const char *kind;
    hats_bytes subject;
    hats_bytes object;
} hats_journal_link;

#define HATS_HEAD_LATEST "latest"     /* a bundle's latest run */
#define HATS_HEAD_VERIFIED "verified" /* what its later versions must continue */

/* ASCII letter case does not count, so that no respelling of an id looks unchecked. */
void hats_journal_link_path(const hats_journal_link *link, uint8_t path[HATS_HASH_SIZE]);
void hats_journal_link_value(uint64_t seq, uint8_t value[HATS_HASH_SIZE]);

#endif
