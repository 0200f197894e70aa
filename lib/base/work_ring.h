/* A stream of work that several threads do, and that one thread hands in and takes back in order.
 * The pieces live in the owner's array, and the ring says which slot to use. */
#ifndef HATS_BASE_WORK_RING_H
#define HATS_BASE_WORK_RING_H

#include "base/bytes.h"

typedef struct hats_work_ring hats_work_ring;

/* `jobs` counts the owner's thread. The others start once work is waiting for them, and without
 * them the owner does it all. NULL if memory runs out. */
HATS_MUST_USE hats_work_ring *hats_work_ring_new(uint32_t jobs, size_t slots,
                                                 void (*work)(void *context, size_t slot),
                                                 void *context);

/* How many pieces were handed in and not yet taken back. */
size_t hats_work_ring_count(const hats_work_ring *ring);

/* The slot to fill next, and handing it in. The ring must not be full. */
size_t hats_work_ring_next_slot(const hats_work_ring *ring);
void hats_work_ring_submit(hats_work_ring *ring);

/* The oldest piece's slot, once it is done. The owner works meanwhile. The ring must not be empty.
 */
size_t hats_work_ring_take(hats_work_ring *ring);

/* Waits for the work in hand, and drops the rest. Accepts NULL. */
void hats_work_ring_free(hats_work_ring *ring);

#endif
