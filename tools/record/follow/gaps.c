#include "gaps.h"

#include "follower.h"
#include "names.h"
#include "steps.h"

#include <stdio.h>

enum {
    /* A rotation makes a gap too, while it renames one file after the other, and file times
     * can be too coarse to show it. */
    RENUMBERING_MS = 3000
};

typedef enum {
    GAP_NONE,
    GAP_FRESH,
    GAP_OF_ROTATION, /* that has not reached the newer files yet */
    GAP_LASTING,
} gap;

/* `named_at` has the time at which each number was given out, or 0. The current file is number 0.
 */
static gap judge(const int64_t *named_at, uint32_t newest, uint32_t own) {
    uint32_t older = own;
    while (older > newest && named_at[older - 1] != 0) {
        older--;
    }
    if (older == newest) {
        return GAP_NONE;
    }
    uint32_t newer = older - 1;
    while (newer > 0 && named_at[newer] == 0) {
        newer--;
    }
    if (named_at[newer] < named_at[older]) {
        return GAP_OF_ROTATION;
    }
    return hats_is_recent(named_at[older], RENUMBERING_MS) ? GAP_FRESH : GAP_LASTING;
}

static gap find_gap(const hats_stream *stream, const hats_listing *listing) {
    size_t stem = 0;
    const uint32_t own = hats_name_generation(stream->path, stream->log->name, &stem);
    if (own == 0) {
        return GAP_NONE;
    }
    char start[PATH_MAX];
    (void)snprintf(start, sizeof start, "%.*s", (int)stem, stream->path);
    const hats_found *current = hats_listing_find(listing, stream->log->name);
    int64_t named_at[HATS_MAX_GENERATION + 1] = {current != NULL ? current->stamp.born : 0};
    uint32_t newest = own;
    for (size_t i = hats_listing_seek(listing, start);
         i < listing->count && strncmp(listing->files[i].path, start, stem) == 0; i++) {
        const hats_found *file = &listing->files[i];
        size_t its_stem = 0;
        const uint32_t number = hats_name_generation(file->path, stream->log->name, &its_stem);
        if (number > 0 && its_stem == stem) {
            named_at[number] = file->stamp.changed;
            /* Some programs count upwards, and then the lower numbers are the older. */
            const bool is_later = file->stamp.modified >= stream->kept.written_at;
            newest = is_later && number < newest ? number : newest;
        }
    }
    /* Numbers may be set to start anywhere, but hardly at 2. */
    return judge(named_at, newest == 2 ? 1 : newest, own);
}

void hats_gaps_check(hats_follower *follower, const hats_listing *listing) {
    for (size_t i = 0; i < follower->stream_count; i++) {
        hats_stream *stream = follower->streams[i];
        if (!stream->kept.was_rotated_unseen || stream->state != HATS_STREAM_PLACED) {
            continue;
        }
        const bool is_listed = hats_listing_find(listing, stream->path) != NULL;
        const gap found = is_listed ? find_gap(stream, listing) : GAP_NONE;
        if (found == GAP_FRESH) {
            hats_follow_want_survey(follower, HATS_SURVEY_LATER_MS);
        }
        if (found == GAP_FRESH || found == GAP_OF_ROTATION) {
            continue;
        }
        stream->kept.was_rotated_unseen = false;
        if (found == GAP_LASTING) {
            hats_step_loss(follower, stream,
                           "a later generation came and went while the log was not followed", 0);
        } else {
            hats_step_save(follower, stream);
        }
    }
}
