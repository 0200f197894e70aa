/* What strangers.c, claims.c and copies.c share while they examine one file. */
#ifndef HATS_FOLLOW_EXAMINATION_H
#define HATS_FOLLOW_EXAMINATION_H

#include "names.h"
#include "probe.h"
#include "seekers.h"

typedef struct {
    hats_follower *follower;
    const hats_listing *listing;
    const hats_found *file;
    hats_seekers kin;
    hats_probe probe;
    char source[PATH_MAX]; /* what it would be recorded as; empty if it was not asked for */
    hats_name_age age;
    bool is_rotated; /* its source is another path than its own */
} hats_examination;

typedef enum {
    HATS_FINDING_NONE,    /* the next test decides */
    HATS_FINDING_SETTLED, /* nothing more is to be done with it in this survey */
    HATS_FINDING_AGAIN,   /* it cannot be told yet */
} hats_finding;

/* Makes it the home of a stream whose recorded bytes it starts with. */
hats_finding hats_claim_as_home(hats_examination *exam);

/* Whether it is only the start of a stream that has no file. */
hats_finding hats_claim_as_start(hats_examination *exam);

/* For a file that is no copy of what the stream's own file holds now. If it is a copy of what that
 * held before, the file was truncated and only starts alike, so the stream is made to look for it.
 */
hats_finding hats_claim_from_current(hats_examination *exam, hats_stream *stream);

/* Whether it was unpacked, or packed anew, from a packed file that is still there. */
hats_finding hats_copy_of_packed(hats_examination *exam);

/* Whether it is being packed from a file that is still there. */
hats_finding hats_copy_of_namesake(hats_examination *exam);

/* Whether it is a copy of a newer file of its log, which is about to be truncated. */
hats_finding hats_copy_of_sibling(hats_examination *exam);

/* Notes that all its bytes, which have been measured, are the start of `original`. */
hats_finding hats_copy_note(hats_examination *exam, hats_stream *original);

/* Makes it the home of a new stream with this record. The caller saves it. NULL on failure. */
hats_stream *hats_examination_adopt(hats_examination *exam, const char *source,
                                    hats_stream_record kept);

#endif
