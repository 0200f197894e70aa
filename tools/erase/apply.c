#include "apply.h"

#include "base/directory.h"
#include "base/file.h"
#include "base/hex.h"
#include "canon/time.h"
#include "tools/record/writer/clock.h"
#include "trail/fields.h"
#include "trail/names.h"
#include "trail/withhold.h"

#include <errno.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/* With an access list, the group's bits of a mode are its mask, and must not come without it. */
static bool copy_access_list(int from, int to) {
    uint8_t list[XATTR_SIZE_MAX];
    const ssize_t size = fgetxattr(from, ACCESS_LIST, list, sizeof list);
    if (size > 0) {
        return fsetxattr(to, ACCESS_LIST, list, (size_t)size, 0) == 0;
    }
    (void)fremovexattr(to, ACCESS_LIST); /* one that the directory handed down */
    return true;
}

/* The recorder and the auditors must be able to read it, also if root erases. */
static bool open_like(hats_new_file *file, const char *path, const hats_erase_file *model,
                      hats_error *error) {
    const struct stat *status = &model->status;
    if (!hats_new_file_open(file, path, 0600, error)) {
        return false;
    }
    return (fchown(file->fd, status->st_uid, status->st_gid) == 0 &&
            copy_access_list(model->position.fd, file->fd) &&
            fchmod(file->fd, status->st_mode & 0777) == 0) ||
           hats_fail(error,
                     "%s: cannot give it the segment's owner and mode: %s; run this as the "
                     "segments' owner, or as root",
                     path, strerror(errno));
}

/* An erasure covers only what is dated before it. */
static bool choose_time(const hats_erase_plan *plan, int64_t *time, hats_error *error) {
    const int64_t now = hats_clock_look().wall;
    const int64_t earliest = plan->found.latest_time + 1;
    *time = now > earliest ? now : earliest;
    return earliest - now <= HATS_FUTURE_ALLOWANCE_MS ||
           hats_fail(error,
                     "the clock says %s, and what is to be erased is dated up to %s; set the clock "
                     "right, or wait",
                     hats_time_format(now).text, hats_time_format(earliest).text);
}

/* Such as 2026-05-15T143000Z-1a2b3c4d.erasure, so that the names sort by time. */
static void name_erasure(char *name, size_t size, int64_t time, const uint8_t *hash) {
    const hats_time_text at = hats_time_format(time);
    (void)snprintf(name, size, "%.13s%.2s%.2sZ-%.8s" HATS_ERASURE_SUFFIX, at.text, at.text + 14,
                   at.text + 17, hats_hex32(hash).text);
}

static bool sign_erasure(hats_buffer *out, const hats_erasure *erasure, const hats_secret_key *key,
                         uint8_t hash[HATS_HASH_SIZE], hats_error *error) {
    hats_triple_signature signature;
    hats_bytes parts[HATS_FAMILY_COUNT];
    hats_erasure_append_body(out, erasure);
    hats_sha3_256(out->data, out->size, hash);
    if (!hats_secret_key_sign(key, (hats_bytes){hash, HATS_HASH_SIZE}, &signature, error)) {
        return false;
    }
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        parts[family] = hats_triple_signature_part(&signature, (hats_family)family);
    }
    hats_trail_append_signatures(out, parts);
    return !out->failed || hats_out_of_memory(error);
}

static bool write_erasure(const hats_erase_request *request, const hats_erasure *erasure,
                          const hats_erase_file *model, hats_erase_progress *progress,
                          hats_error *error) {
    hats_buffer bytes = {0};
    hats_new_file file = {0};
    uint8_t hash[HATS_HASH_SIZE];
    char name[sizeof progress->erasure];
    bool ok = sign_erasure(&bytes, erasure, request->key, hash, error);
    if (ok) {
        name_erasure(name, sizeof name, erasure->time, hash);
        ok = open_like(&file, hats_trail_path(request->directory, name).text, model, error) &&
             hats_fd_write(file.fd, file.path, bytes.data, bytes.size, error) &&
             hats_new_file_commit(&file, HATS_KEEP_EXISTING, error);
    }
    if (file.is_in_place) {
        memcpy(progress->erasure, name, sizeof name);
    }
    hats_new_file_close(&file);
    hats_buffer_free(&bytes);
    return ok;
}

static bool write_erasures(const hats_erase_plan *plan, const hats_erase_request *request,
                           hats_erase_progress *progress, hats_error *error) {
    const size_t most = (size_t)HATS_ERASURE_MAX_RANGES * HATS_ERASURE_RANGE_SIZE;
    const hats_trail_contents *contents = &plan->contents;
    const hats_public_key *key = hats_secret_key_public(request->key);
    hats_erasure erasure = {.key = {key->bytes, sizeof key->bytes}};
    hats_bytes rest = hats_buffer_bytes(&plan->found.ranges);
    hats_erase_file model;
    memcpy(erasure.trail_id, contents->names.id, sizeof erasure.trail_id);
    memcpy(erasure.reason, request->reason, sizeof erasure.reason);
    bool ok = hats_erase_file_open(&model, contents->directory,
                                   contents->segments[contents->count - 1].number, error) &&
              choose_time(plan, &erasure.time, error);
    while (ok && rest.size > 0) {
        ok = hats_take(&rest, rest.size < most ? rest.size : most, &erasure.ranges) &&
             write_erasure(request, &erasure, &model, progress, error);
    }
    hats_close_fd(&model.position.fd);
    return ok;
}

typedef struct {
    hats_erasure planned;
    hats_new_file file;
    hats_segment_reader reader;
    hats_withholder withholder;
} rewriter;

static bool pick_planned(void *context, const hats_segment_reader *reader,
                         const hats_trail_entry *entry, bool *is_picked, hats_error *error) {
    const rewriter *self = context;
    (void)reader;
    (void)error;
    *is_picked = hats_erasure_reach(&self->planned, entry->number) > entry->number;
    return true;
}

static bool write_part(void *context, hats_bytes bytes, hats_error *error) {
    const rewriter *self = context;
    return hats_fd_write(self->file.fd, self->file.path, bytes.data, bytes.size, error);
}

static bool rewrite_segment(rewriter *self, const char *directory,
                            const hats_listed_segment *listed, hats_error *error) {
    hats_segment_reader *reader = &self->reader;
    hats_trail_sources sources = {0};
    hats_erase_file old;
    reader->damage = NULL;
    bool ok = hats_erase_file_open(&old, directory, listed->number, error) &&
              hats_segment_open(reader, hats_source_of_file(&old.position), listed->number,
                                &sources, error) &&
              open_like(&self->file, old.path.text, &old, error) &&
              hats_withhold(&self->withholder, reader, error);
    if (reader->damage != NULL ||
        (ok && memcmp(reader->head.statement.root, listed->root, HATS_HASH_SIZE) != 0)) {
        ok = hats_fail(error, "%s: this segment has changed since it was searched", old.path.text);
    }
    ok = ok && (self->withholder.withheld == 0 ||
                hats_new_file_commit(&self->file, HATS_REPLACE_EXISTING, error));
    hats_new_file_close(&self->file);
    hats_close_fd(&old.position.fd);
    hats_sources_free(&sources);
    return ok;
}

static bool rewrite_segments(const hats_erase_plan *plan, const hats_erase_request *request,
                             hats_erase_progress *progress, hats_error *error) {
    const hats_trail_contents *contents = &plan->contents;
    rewriter self = {
        .planned.ranges = hats_buffer_bytes(&plan->found.ranges),
        .withholder = {.pick = pick_planned, .write = write_part, .cpu = request->cpu}};
    self.withholder.context = &self;
    bool ok = true;
    for (size_t i = plan->deleted; ok && i < contents->count; i++) {
        if (hats_erase_plan_touches(plan, &contents->segments[i])) {
            ok = rewrite_segment(&self, contents->directory, &contents->segments[i], error);
            progress->rewritten += ok && self.withholder.withheld > 0;
        }
    }
    hats_withholder_free(&self.withholder);
    hats_segment_reader_free(&self.reader);
    return ok;
}

static bool remove_file(const char *path, hats_error *error) {
    return unlink(path) == 0 || errno == ENOENT || hats_cannot(error, path, "delete");
}

/* Each is synced, since a power cut must not bring back one from the middle. */
static bool delete_segments(const hats_erase_plan *plan, hats_erase_progress *progress,
                            hats_error *error) {
    const hats_trail_contents *contents = &plan->contents;
    for (; progress->deleted < plan->deleted; progress->deleted++) {
        const hats_home_path path =
            hats_segment_path(contents->directory, contents->segments[progress->deleted].number);
        if (!remove_file(path.text, error) || !hats_sync_directory_of(path.text, error)) {
            return false;
        }
    }
    return true;
}

/* They go last, since a segment without its own anchor would be dated too late. */
static bool delete_anchors_before(const char *directory, uint64_t first_kept, hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(directory, &files) || hats_cannot(error, directory, "list");
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *name = files.entries[i]->d_name;
        uint64_t number = 0;
        const bool is_anchor = hats_trail_file_number(name, HATS_CHECKPOINT_SUFFIX, &number) ||
                               hats_trail_file_number(name, HATS_STAMP_SUFFIX, &number);
        if (is_anchor && number < first_kept) {
            ok = remove_file(hats_trail_path(directory, name).text, error);
        }
    }
    hats_directory_list_free(&files);
    return ok;
}

bool hats_erase_apply(const hats_erase_plan *plan, const hats_erase_request *request,
                      hats_erase_progress *progress, hats_error *error) {
    const hats_trail_contents *contents = &plan->contents;
    const char *directory = contents->directory;
    if (contents->count == 0) {
        return true;
    }
    const uint64_t first_kept = contents->segments[plan->deleted].number;
    const uint64_t end = contents->segments[contents->count - 1].number + 1;
    const bool owns_start = request->is_retention && (!plan->lacks_start || plan->adopts_start);
    const hats_home_path inside = hats_segment_path(directory, first_kept);

    /* The first sync is for an erasure that an interrupted run wrote, and this one relies on. */
    return hats_sync_directory_of(inside.text, error) &&
           (!plan->found.needs_erasure || write_erasures(plan, request, progress, error)) &&
           hats_remove_partial_segments(directory, contents->segments[0].number, end, error) &&
           rewrite_segments(plan, request, progress, error) &&
           delete_segments(plan, progress, error) &&
           (!owns_start || delete_anchors_before(directory, first_kept, error)) &&
           hats_sync_directory_of(inside.text, error);
}
