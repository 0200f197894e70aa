#include "strangers.h"

#include "confirm.h"
#include "edits.h"
#include "examination.h"
#include "follower.h"
#include "reading.h"
#include "sources.h"
#include "steps.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const hats_found *file;
    size_t base_size; /* of the source's name within its path, or 0 if the path does not give one */
    hats_name_age age;
    bool is_done;
} stranger;

static int compare_ages(const void *a, const void *b) {
    const stranger *first = a;
    const stranger *second = b;
    const int order = hats_name_age_compare(first->age, second->age);
    if (order != 0) {
        return order;
    }
    if (first->file->stamp.modified != second->file->stamp.modified) {
        return first->file->stamp.modified < second->file->stamp.modified ? -1 : 1;
    }
    return strcmp(first->file->path, second->file->path);
}

hats_stream *hats_examination_adopt(hats_examination *exam, const char *source,
                                    hats_stream_record kept) {
    hats_stream *stream = hats_stream_new(exam->follower, source, exam->file->path);
    if (stream != NULL) {
        stream->kept = kept;
        stream->kept.is_current = strcmp(source, exam->file->path) == 0;
        stream->state = HATS_STREAM_PLACED;
        hats_probe_give(&exam->probe, stream);
        hats_listing_assign(exam->listing, &exam->probe.stamp, stream);
    }
    return stream;
}

/* Rotated before recording began, and not asked for by name. */
static bool is_history(const hats_examination *exam) {
    const hats_follower *follower = exam->follower;
    const hats_log *log = hats_log_find(follower, exam->source);
    return exam->is_rotated && !exam->file->is_matched &&
           exam->file->stamp.changed < follower->since &&
           (log == NULL || log->made_in == follower->survey_number);
}

/* It is remembered, so that it is not taken for news when it is renamed or packed. `loss` is the
 * reason if that loses lines, or NULL. */
static hats_finding pass_over(hats_examination *exam, bool is_readable, const char *loss) {
    hats_probe *probe = &exam->probe;
    const bool is_skipped = !is_readable || probe->contents.is_packed;
    if (!is_skipped) {
        hats_probe_measure(probe);
    }
    if (!is_readable) {
        probe->stamp = exam->file->stamp;
        probe->contents.is_packed = true;
    }
    const hats_stream_record kept = {
        .print = probe->print,
        .written_at = probe->stamp.modified,
        .is_skipped = is_skipped,
        .is_finished = is_skipped,
    };
    const hats_stream *stream = hats_examination_adopt(exam, exam->source, kept);
    if (stream != NULL && loss != NULL) {
        hats_step_loss(exam->follower, stream, loss, 0);
    } else if (stream != NULL) {
        hats_step_save(exam->follower, stream);
    }
    return HATS_FINDING_SETTLED;
}

/* Whether this survey's picture of the stream still holds. If it has been truncated or packed since
 * then, a stranger that seems to be new may be what became of it. */
static bool is_as_surveyed(hats_follower *follower, hats_stream *stream) {
    if (stream->state == HATS_STREAM_MISSING) {
        return stream->misses > 0;
    }
    if (stream->state != HATS_STREAM_PLACED || stream->kept.is_packed || stream->problem != 0) {
        return true;
    }
    if (!hats_confirm(follower, stream)) {
        return false;
    }
    hats_reading_take_seen(follower, stream);
    hats_file_stamp stamp;
    return stream->state == HATS_STREAM_PLACED &&
           hats_safe_find(&follower->trail, AT_FDCWD, stream->path, &stamp, NULL) == 0 &&
           hats_stamps_are_one_inode(&stamp, &stream->kept.home);
}

static bool log_is_as_surveyed(const hats_examination *exam) {
    const hats_log *log = hats_log_find(exam->follower, exam->source);
    for (hats_stream *each = log != NULL ? log->first : NULL; each != NULL;
         each = each->next_in_log) {
        if (!is_as_surveyed(exam->follower, each)) {
            return false;
        }
    }
    const hats_found *current = hats_listing_find(exam->listing, exam->source);
    return current == NULL || current->stream == NULL || current->stream->log == log ||
           is_as_surveyed(exam->follower, current->stream);
}

/* A stream that has recorded nothing cannot be known by content. But a later generation can be it
 * only as a copy or in packed form: a file that was just renamed would have been found. */
static void offer_as_successor(const hats_examination *exam, bool is_packed) {
    const hats_log *log = exam->is_rotated ? hats_log_find(exam->follower, exam->source) : NULL;
    for (hats_stream *each = log != NULL ? log->first : NULL; each != NULL;
         each = each->next_in_log) {
        const bool is_unknown_file = each->kept.home.born == 0 || !each->is_unattended;
        each->has_successor |=
            (is_packed || is_unknown_file) && exam->file->stamp.modified >= each->kept.written_at;
    }
}

/* As by `sed -i`, which puts a new file in the old one's place. */
static void note_if_edited(const hats_examination *exam) {
    const hats_log *log = exam->is_rotated ? NULL : hats_log_find(exam->follower, exam->source);
    for (hats_stream *each = log != NULL ? log->first : NULL; each != NULL;
         each = each->next_in_log) {
        const bool has_left =
            each->state == HATS_STREAM_MISSING || each->state == HATS_STREAM_DETACHED;
        if (has_left && each->kept.is_current && !each->was_overwritten &&
            hats_is_edit_of(&each->kept.print, exam->probe.contents.fd, exam->probe.stamp.size)) {
            each->kept.has_known_end = true;
            hats_step_save(exam->follower, each);
        }
    }
}

static hats_finding start_stream(hats_examination *exam) {
    hats_source_reconsider(exam);
    if (exam->is_rotated && !log_is_as_surveyed(exam)) {
        return HATS_FINDING_AGAIN;
    }
    const hats_probe *probe = &exam->probe;
    offer_as_successor(exam, probe->contents.is_packed);
    note_if_edited(exam);
    const hats_stream_record kept = {
        .seen_size = probe->contents.is_packed ? 0 : probe->stamp.size,
        .written_at = probe->stamp.modified,
        .is_idle = hats_is_idle(probe->stamp.modified),
    };
    hats_stream *stream = hats_examination_adopt(exam, exam->source, kept);
    if (stream == NULL) {
        return HATS_FINDING_SETTLED;
    }
    for (hats_stream *each = stream->log->first; each != NULL; each = each->next_in_log) {
        each->has_newer_generation |= exam->is_rotated;
    }
    hats_step_event(exam->follower, stream, "following");
    hats_reading_queue(exam->follower, stream);
    stream->has_backlog = probe->stamp.size > 0;
    return HATS_FINDING_SETTLED;
}

/* An empty file may be about to become a copy, so it is left until it is written to. */
static hats_finding leave_empty(hats_examination *exam) {
    hats_probe *probe = &exam->probe;
    offer_as_successor(exam, probe->contents.is_packed);
    hats_watch_stranger(exam->follower, probe->contents.fd);
    hats_file_stamp stamp;
    const bool has_grown =
        hats_stamp_at(probe->contents.fd, "", &stamp) == 0 && stamp.size != probe->stamp.size;
    return has_grown || hats_probe_is_unfinished(probe) ? HATS_FINDING_AGAIN : HATS_FINDING_SETTLED;
}

static hats_finding find_home(hats_examination *exam) {
    const hats_finding finding = hats_copy_of_namesake(exam);
    return finding != HATS_FINDING_NONE ? finding : hats_claim_as_home(exam);
}

static hats_finding decide_the_rest(hats_examination *exam) {
    const hats_probe *probe = &exam->probe;
    if (probe->head.size == 0 && (exam->is_rotated || probe->contents.is_packed)) {
        return leave_empty(exam);
    }
    hats_finding finding = probe->head.size > 0 ? hats_claim_as_start(exam) : HATS_FINDING_NONE;
    if (finding != HATS_FINDING_NONE || exam->source[0] == '\0') {
        return finding;
    }
    finding = hats_copy_of_packed(exam);
    if (finding == HATS_FINDING_NONE) {
        finding = hats_copy_of_sibling(exam);
    }
    if (finding != HATS_FINDING_NONE || probe->contents.problem != 0) {
        return finding;
    }
    return is_history(exam) ? pass_over(exam, true, NULL) : start_stream(exam);
}

/* For a generation that cannot be unpacked: whether it was written while no recorder ran. */
static bool holds_unseen_lines(const hats_examination *exam) {
    const hats_found *file = exam->file;
    const hats_log *log = hats_log_find(exam->follower, exam->source);
    if (!exam->is_rotated || exam->follower->survey_number > 1 || log == NULL ||
        log->made_in != 0 || file->stamp.modified <= log->written_at_start ||
        hats_name_is_of_empty_archive(file->path, file->stamp.size)) {
        return false;
    }
    /* It may have been packed from one that we have, by a tool that does not keep the time. */
    char plain[PATH_MAX];
    (void)snprintf(plain, sizeof plain, "%.*s", (int)hats_name_unpacked_size(file->path),
                   file->path);
    for (const hats_stream *each = log->first; each != NULL; each = each->next_in_log) {
        if (each->state != HATS_STREAM_GONE && strcmp(each->path, plain) == 0) {
            return false;
        }
    }
    return hats_listing_find(exam->listing, plain) == NULL;
}

static hats_finding leave_unread(hats_examination *exam, int problem) {
    if (is_history(exam)) {
        return pass_over(exam, false, NULL);
    }
    if (problem == HATS_PROBLEM_COMPRESSION) {
        offer_as_successor(exam, true);
        if (holds_unseen_lines(exam)) {
            return pass_over(exam, false,
                             "the file was written while the log was not followed, and is "
                             "compressed with something other than gzip and zstd");
        }
    }
    if (exam->source[0] != '\0') {
        hats_problems_add(exam->follower, exam->file->path, problem);
    }
    return HATS_FINDING_SETTLED;
}

typedef hats_finding test(hats_examination *exam);

static hats_finding run_test(hats_examination *exam, test *run) {
    hats_finding finding = HATS_FINDING_NONE;
    int problem = hats_probe_open(&exam->probe, exam->follower, exam->file);
    if (problem == 0) {
        hats_probe_read_head(&exam->probe);
        finding = exam->probe.contents.problem == 0 ? run(exam) : HATS_FINDING_NONE;
        problem = exam->probe.contents.problem;
    }
    if (hats_problem_is_absence(problem)) {
        finding = HATS_FINDING_AGAIN;
    } else if (problem != 0 && finding == HATS_FINDING_NONE) {
        finding = leave_unread(exam, problem);
    }
    hats_probe_close(&exam->probe);
    return finding;
}

/* A file that was not asked for is opened only in search of a stream that has just gone. */
static bool is_worth_opening(const hats_examination *exam, test *run) {
    if (exam->source[0] != '\0') {
        const char *path = exam->file->path;
        return run != find_home || exam->kin.count > 0 ||
               path[hats_name_unpacked_size(path)] != '\0';
    }
    for (size_t i = 0; i < exam->kin.count; i++) {
        if (exam->kin.items[i].stream->state != HATS_STREAM_GONE) {
            return true;
        }
    }
    return false;
}

static void examine(hats_examination *exam, const hats_seekers *seekers, stranger *one, test *run) {
    hats_follower *follower = exam->follower;
    if (one->is_done || one->file->stream != NULL || follower->has_failed) {
        return;
    }
    hats_reading_breathe(follower);
    exam->file = one->file;
    hats_seekers_select(follower, seekers, one->file->path, &exam->kin);
    hats_source_name(exam, one->base_size);
    if (hats_log_find(follower, exam->source) != NULL ||
        (exam->is_rotated && hats_listing_find(exam->listing, exam->source) != NULL)) {
        hats_seekers_narrow(&exam->kin, one->file->path, exam->source);
    }
    const hats_finding finding =
        is_worth_opening(exam, run) ? run_test(exam, run) : HATS_FINDING_NONE;
    one->is_done = finding != HATS_FINDING_NONE;
    if (finding == HATS_FINDING_AGAIN) {
        for (size_t i = 0; i < exam->kin.count; i++) {
            exam->kin.items[i].stream->awaited_in = follower->survey_number;
        }
        hats_follow_want_survey(follower, HATS_SURVEY_LATER_MS);
    }
}

void hats_strangers_examine(hats_follower *follower, const hats_listing *listing) {
    stranger *all = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const hats_found *file = &listing->files[i];
        stranger *grown =
            file->stream == NULL ? hats_grow(all, &capacity, count + 1, sizeof *all) : NULL;
        if (file->stream == NULL && hats_follow_need(follower, grown != NULL)) {
            all = grown;
            const size_t base_size = hats_source_base_size(follower, listing, file);
            const bool is_rotated = base_size > 0 && file->path[base_size] != '\0';
            const size_t size = is_rotated ? base_size : hats_name_root_size(file->path);
            all[count++] = (stranger){file, base_size, hats_name_age_of(file->path, size), false};
        }
    }
    if (count == 0) {
        return;
    }
    qsort(all, count, sizeof *all, compare_ages);

    hats_seekers seekers = {0};
    hats_seekers_make(follower, &seekers);
    hats_examination exam = {.follower = follower, .listing = listing};
    /* Every stream finds its home first, so that none settles for a file that merely starts alike.
     */
    for (size_t i = 0; i < count; i++) {
        examine(&exam, &seekers, &all[i], find_home);
    }
    for (size_t i = 0; i < count; i++) {
        examine(&exam, &seekers, &all[i], decide_the_rest);
    }
    free(exam.kin.items);
    free(seekers.items);
    free(all);
}
