/* The segment that is being written, and all else that a writer must find again after a crash.
 * It is only memory: store.h puts it on the disk. */
#ifndef HATS_RECORD_DRAFT_H
#define HATS_RECORD_DRAFT_H

#include "table.h"
#include "trail/builder.h"
#include "trail/head.h"

/* Where the sealed segments end. All but the id are zeros before the first. */
typedef struct {
    uint8_t trail_id[HATS_UUID_SIZE];
    uint64_t number; /* of the next segment */
    int64_t closed;
    uint8_t node_hash[HATS_HASH_SIZE];
    uint8_t seal_digest[HATS_HASH_SIZE];
    uint32_t file_crc; /* of the last one's chunks, and then its head */
    hats_range tree;
} hats_sealed_end;

/* Starts as {0}. */
typedef struct {
    hats_cpu cpu;
    hats_sealed_end sealed;
    hats_table marks;
    hats_table unfinished; /* the sources whose last text was a piece */

    int64_t opened;
    int64_t alive; /* the latest time at which the recorder ran; no entry is later */
    hats_chunk_builder chunk;
    hats_chunk_place hashed; /* how much of `chunk` is in `added` */
    hats_buffer head;        /* once it is signed, after which it takes no entry */

    /* As of the last commit. */
    hats_range tree;
    uint64_t chunks_size;
    uint32_t chunks_crc;
    hats_chunk_place committed;

    /* Since then. */
    hats_range added;
    hats_buffer full_chunks;

    /* These are not stored, because a segment that a crash left open takes no more entries. */
    json_t *source_numbers;
    uint64_t text_size;
    uint64_t other_size;
} hats_draft;

/* Whether the segment has an entry. */
bool hats_draft_is_begun(const hats_draft *draft);

/* `watching` is its first event. */
HATS_MUST_USE bool hats_draft_begin(hats_draft *draft, int64_t opened, hats_bytes watching,
                                    hats_error *error);

/* Declares a source that may have no entry, unless the segment has done so or has no room. */
HATS_MUST_USE bool hats_draft_mention(hats_draft *draft, hats_bytes source, hats_error *error);

/* False if the step must go in the next segment. Any fits one that has just begun. */
bool hats_draft_has_room(const hats_draft *draft, const hats_writer_step *step);

/* Dates the step `alive`. */
HATS_MUST_USE bool hats_draft_add(hats_draft *draft, const hats_writer_step *step,
                                  hats_error *error);

/* Hashes what is new, and gives the tree of all entries so far. */
void hats_draft_tree(hats_draft *draft, hats_range *tree);

/* Notes that all of it is durable. */
void hats_draft_settle(hats_draft *draft);

/* Closes the segment at `closed`, or just after its last entry if that is later. */
HATS_MUST_USE bool hats_draft_sign(hats_draft *draft, const hats_trail_names *names,
                                   const hats_secret_key *key, int64_t closed, hats_error *error);

/* Goes on to the next segment, once the signed one is settled and in its place. `seal` becomes the
 * range of its seal entry. */
HATS_MUST_USE bool hats_draft_turn(hats_draft *draft, hats_range *seal, hats_error *error);

/* What `sealed.file_crc` will be for the signed and settled segment. */
uint32_t hats_draft_file_crc(const hats_draft *draft);

/* The node hash and the seal digest of a segment. */
void hats_head_digests(const hats_segment_head *head, uint8_t node_hash[HATS_HASH_SIZE],
                       uint8_t seal_digest[HATS_HASH_SIZE]);

void hats_draft_free(hats_draft *draft);

#endif
