/* Finds inputs that are one bundle under several names, such as one machine's copied over
 * another's. Each verifies, so only the results together can show it. */
#ifndef HATS_REPORT_COPIES_H
#define HATS_REPORT_COPIES_H

#include "base/arena.h"
#include "base/buffer.h"
#include "result/view.h"

/* Starts as {0}. */
typedef struct {
    hats_buffer seen;
    hats_arena names;
} hats_copies;

/* In the order of the inputs. If memory runs out, hats_copies_warn says so. */
void hats_copies_note(hats_copies *copies, const hats_result_view *result);

/* A new list of `warnings`, which may be NULL, with one for each copy in the place of any that they
 * had, since a shard knows only its own inputs. NULL if memory runs out. */
HATS_MUST_USE json_t *hats_copies_warn(hats_copies *copies, const json_t *warnings);

void hats_copies_free(hats_copies *copies);

#endif
