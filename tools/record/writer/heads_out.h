/* Writes .recorder/heads, which heads.h reads. Each record is a range of the tree: the first begins
 * at 0, and each later one is what a commit added. Every segment starts the file anew.
 *
 * Only what is durable gets here, so the file itself need not be. What the disk refuses waits for
 * the next commit. */
#ifndef HATS_RECORD_HEADS_OUT_H
#define HATS_RECORD_HEADS_OUT_H

#include "merkle/range.h"

typedef struct {
    const char *directory;
    int fd; /* -1 until the file is started */
    uint64_t size;
    hats_range unwritten;
} hats_heads_out;

/* Replaces the file by one that has `tree`, unless that was done since the last close. */
void hats_heads_out_start(hats_heads_out *heads, const hats_range *tree);

/* `added` continues the tree. Nothing happens if the file is not started. */
void hats_heads_out_add(hats_heads_out *heads, const hats_range *added);

void hats_heads_out_close(hats_heads_out *heads);

#endif
