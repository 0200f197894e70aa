#include "gaps.h"

#include "follower.h"
#include "names.h"
#include "steps.h"

#include <stdio.h>

enum {
    /* A rotation makes a gap too, while it renames one file after the other. */
    RENUMBERING_MS = 3000
};

static bool has_gap(const hats_stream *stream, const hats_listing *listing) {
    size_t stem = 0;
    const uint32_t own = hats_name_generation(stream->path, stream->log->name, &stem);
    if (own == 0) {
        return false;
    }
    char start[PATH_MAX];
    (void)snprintf(start, sizeof start, "%.*s", (int)stem, stream->path);
    bool is_there[HATS_MAX_GENERATION + 1] = {false};
    uint32_t newest = own;
    for (size_t i = hats_listing_seek(listing, start);
         i < listing->count && strncmp(listing->files[i].path, start, stem) == 0; i++) {
        const hats_found *file = &listing->files[i];
        size_t its_stem = 0;
        const uint32_t number = hats_name_generation(file->path, stream->log->name, &its_stem);
        if (number > 0 && its_stem == stem) {
            is_there[number] = true;
            /* Some programs count upwards, and then the lower numbers are the older. */
            const bool is_later = file->stamp.modified >= stream->kept.written_at;
            newest = is_later && number < newest ? number : newest;
        }
    }
    /* Numbers may be set to start anywhere, but hardly at 2. */
    for (uint32_t number = newest == 2 ? 1 : newest; number < own; number++) {
        if (!is_there[number]) {
            return true;
        }
    }
    return false;
}

void hats_gaps_check(hats_follower *follower, const hats_listing *listing) {
    for (size_t i = 0; i < follower->stream_count; i++) {
        hats_stream *stream = follower->streams[i];
        if (!stream->kept.was_rotated_unseen || stream->state != HATS_STREAM_PLACED) {
            continue;
        }
        const hats_found *file = hats_listing_find(listing, stream->path);
        const bool is_lacking = file != NULL && has_gap(stream, listing);
        if (is_lacking && hats_is_recent(file->stamp.changed, RENUMBERING_MS)) {
            hats_follow_want_survey(follower, HATS_SURVEY_LATER_MS);
            continue;
        }
        stream->kept.was_rotated_unseen = false;
        if (is_lacking) {
            hats_step_loss(follower, stream,
                           "a later generation came and went while the log was not followed", 0);
        } else {
            hats_step_save(follower, stream);
        }
    }
}
