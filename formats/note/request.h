/* The body of a request to a C2SP witness: add-checkpoint. */
#ifndef HATS_NOTE_REQUEST_H
#define HATS_NOTE_REQUEST_H

#include "merkle/range.h"
#include "note/checkpoint.h"

/* The type of a reply that gives the size which the witness holds. */
#define HATS_NOTE_SIZE_TYPE "text/x.tlog.size"

typedef struct {
    uint64_t old_size;
    hats_consistency_proof proof;
    hats_signed_note note;
    hats_note_checkpoint checkpoint;
} hats_note_request;

/* Checks the form alone. The result points into `body`. */
HATS_MUST_USE bool hats_note_request_read(hats_bytes body, hats_note_request *request,
                                          hats_error *error);

/* Appends all that comes before the signed checkpoint. */
void hats_note_request_append_start(hats_buffer *out, uint64_t old_size,
                                    const hats_consistency_proof *proof);

#endif
