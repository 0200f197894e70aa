#include "confirm.h"
#include "examination.h"
#include "follower.h"
#include "reading.h"
#include "survey.h"

/* A write is dated before its bytes can be read, so a copy that lacks them can be a little newer.
 */
#define WRITE_LAG_NS (100 * HATS_NS_PER_MS)

/* Its bytes were there, or being copied, by then. Compressors keep the time of their input. */
static int64_t existed_at(const hats_probe *probe) {
    const hats_file_stamp *stamp = &probe->stamp;
    return stamp->born != 0 && stamp->born < stamp->modified ? stamp->born : stamp->modified;
}

static bool has_source_name(const hats_examination *exam, const hats_stream *stream) {
    return strcmp(hats_name_of(exam->file->path), hats_name_of(stream->log->name)) == 0;
}

/* Nobody replaces a file by a copy that adds nothing, except to restore it, which keeps its time.
 */
static bool is_made_again(const hats_file_stamp *stamp, const hats_stream_record *kept) {
    return stamp->size == kept->print.size && stamp->born != kept->home.born &&
           stamp->modified > kept->written_at && stamp->modified != kept->home.modified;
}

/* A new generation can repeat an old one's bytes, so these are not enough by themselves. */
static bool may_be_home(const hats_examination *exam, const hats_stream *stream) {
    if (stream->state == HATS_STREAM_GONE && existed_at(&exam->probe) > stream->kept.absent_since) {
        return false;
    }
    if (!has_source_name(exam, stream)) {
        return stream->state != HATS_STREAM_DETACHED;
    }
    if (stream->left_at == INT64_MAX && !stream->log->was_restored &&
        is_made_again(&exam->probe.stamp, &stream->kept)) {
        return false;
    }
    /* It took the old file's place in one step, as a copy with more added. */
    const int64_t born = exam->probe.stamp.born != 0 ? exam->probe.stamp.born : INT64_MAX - 1;
    return strcmp(exam->file->path, stream->path) == 0 && born < stream->left_at;
}

static bool is_home(hats_examination *exam, const hats_stream *stream) {
    hats_probe *probe = &exam->probe;
    const hats_fingerprint print = stream->kept.print;
    if (!may_be_home(exam, stream) || !hats_probe_continues(probe, &print)) {
        return false;
    }
    if (stream->kept.is_copy) {
        hats_probe_measure(probe);
        return probe->print.size == print.size;
    }
    return true;
}

hats_finding hats_claim_as_home(hats_examination *exam) {
    hats_probe *probe = &exam->probe;
    for (size_t i = 0; i < exam->kin.count; i++) {
        hats_stream *stream = exam->kin.items[i].stream;
        const uint64_t recorded = stream->kept.print.size;
        if (!is_home(exam, stream) || probe->contents.problem != 0) {
            continue;
        }
        /* Its old file may only have been overlooked while it was being renamed. */
        const bool is_too_soon = stream->state == HATS_STREAM_MISSING &&
                                 stream->misses < HATS_MISSES_TO_BE_GONE &&
                                 has_source_name(exam, stream);
        if (is_too_soon || stream->kept.print.size != recorded) {
            return HATS_FINDING_AGAIN;
        }
        hats_stream_record *kept = &stream->kept;
        if (kept->is_skipped && !probe->contents.is_packed) {
            /* It has been unpacked, and is no newer for that. */
            hats_probe_measure(probe);
            kept->print = probe->print;
            kept->is_skipped = false;
        }
        kept->is_finished = probe->contents.is_packed && (kept->is_skipped || kept->is_copy);
        stream->log->was_restored |=
            !kept->is_current && strcmp(exam->file->path, stream->path) == 0;
        hats_probe_give(probe, stream);
        hats_stream_place(exam->follower, stream, exam->file->path, true);
        stream->is_unattended = false;
        hats_listing_assign(exam->listing, &probe->stamp, stream);
        hats_reading_queue_backlog(exam->follower, stream);
        return HATS_FINDING_SETTLED;
    }
    return HATS_FINDING_NONE;
}

/* Whoever truncates a log copies it first, so the oldest new sibling is expected to be the copy. */
static bool is_copy_expected(const hats_probe *probe, const hats_stream *stream) {
    if (stream->has_newer_generation || hats_stream_copied_size(stream) > 0) {
        return false;
    }
    return (stream->state == HATS_STREAM_MISSING && stream->was_overwritten) ||
           existed_at(probe) - WRITE_LAG_NS <= stream->kept.written_at;
}

static bool is_start_of(hats_examination *exam, const hats_stream *stream) {
    hats_probe *probe = &exam->probe;
    if (has_source_name(exam, stream)) {
        return false;
    }
    if (stream->state == HATS_STREAM_DETACHED) {
        return !stream->kept.is_packed && hats_probe_is_in(probe, stream->fd);
    }
    const hats_fingerprint *print = &stream->kept.print;
    /* A later generation can start alike. But a copy that lacks bytes which we have read is older
     * than they are, unless it was never finished. */
    const bool is_older = existed_at(probe) <= stream->kept.written_at;
    const bool is_expected = is_copy_expected(probe, stream);
    if (!is_older && !is_expected && !probe->contents.is_packed) {
        return false;
    }
    return hats_probe_is_start_of(probe, print) &&
           (is_older || probe->contents.is_cut ||
            (is_expected && hats_print_reaches_back_to(print, &probe->print)));
}

hats_finding hats_claim_as_start(hats_examination *exam) {
    for (size_t i = 0; i < exam->kin.count; i++) {
        hats_stream *stream = exam->kin.items[i].stream;
        if (is_start_of(exam, stream)) {
            return hats_copy_note(exam, stream);
        }
    }
    return HATS_FINDING_NONE;
}

hats_finding hats_claim_from_current(hats_examination *exam, hats_stream *stream) {
    const hats_fingerprint print = stream->kept.print;
    if (!stream->kept.is_current || stream->kept.is_copy ||
        existed_at(&exam->probe) <= stream->kept.written_at ||
        !hats_probe_continues(&exam->probe, &print) || exam->probe.contents.problem != 0) {
        return HATS_FINDING_NONE;
    }
    if (stream->state == HATS_STREAM_PLACED && stream->kept.print.size == print.size) {
        hats_stream_overwritten(exam->follower, stream, "truncated");
    }
    return HATS_FINDING_AGAIN;
}
