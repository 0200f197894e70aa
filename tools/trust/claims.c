#include "claims.h"

#include "base/directory.h"
#include "base/file.h"
#include "trail/identity.h"
#include "trail/names.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool is_same_trail(const hats_trail_names *a, const hats_trail_names *b) {
    return memcmp(a->id, b->id, sizeof a->id) == 0 && strcmp(a->name, b->name) == 0 &&
           strcmp(a->tenant, b->tenant) == 0 && strcmp(a->origin, b->origin) == 0;
}

/* NULL on failure. */
static hats_claimed_key *note_key(hats_trail_claims *claims, const hats_trail_names *names,
                                  const uint8_t id[HATS_HASH_SIZE], hats_error *error) {
    if (claims->key_count == 0) {
        claims->names = *names;
    } else if (!is_same_trail(&claims->names, names)) {
        (void)hats_fail(
            error,
            "it belongs to another trail than the segments before it; see what `hats verify` says");
        return NULL;
    }
    for (size_t i = claims->key_count; i-- > 0;) {
        if (memcmp(claims->keys[i].id, id, HATS_HASH_SIZE) == 0) {
            return &claims->keys[i];
        }
    }
    if (claims->key_count == HATS_COUNT(claims->keys)) {
        (void)hats_fail(error, "the trail uses more than %d keys", HATS_BUNDLE_MAX_KEYS);
        return NULL;
    }
    hats_claimed_key *key = &claims->keys[claims->key_count++];
    memcpy(key->id, id, HATS_HASH_SIZE);
    return key;
}

static bool note_segment(const char *path, uint64_t number, hats_trail_claims *claims,
                         hats_error *error) {
    uint8_t room[HATS_STATEMENT_REACH];
    hats_bytes start = {room, 0};
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: %s", path, strerror(errno));
    }
    const bool is_read = hats_fd_read_at(fd, path, 0, room, sizeof room, &start.size, error);
    close(fd);
    if (!is_read) {
        return false;
    }
    hats_segment_statement statement;
    const char *wrong = hats_segment_statement_parse(start, number, &statement);
    if (wrong != NULL) {
        return hats_fail(error, "%s: its head is malformed: %s; see what `hats verify` says", path,
                         wrong);
    }
    hats_claimed_key *key = note_key(claims, &statement.trail, statement.key_id, error);
    if (key == NULL) {
        hats_error_in_file(error, path);
        return false;
    }
    if (key->segment_count++ == 0) {
        key->first_segment = number;
    }
    return true;
}

static bool note_segments(const char *directory, hats_trail_claims *claims, hats_error *error) {
    hats_directory_list files;
    bool ok = hats_list_directory(directory, &files) ||
              hats_fail(error, "%s: %s", directory, strerror(errno));
    for (size_t i = 0; ok && i < files.count; i++) {
        uint64_t number = 0;
        if (hats_trail_file_number(files.entries[i]->d_name, HATS_SEGMENT_SUFFIX, &number)) {
            hats_buffer path = {0};
            hats_buffer_printf(&path, "%s/%s", directory, files.entries[i]->d_name);
            ok = path.failed ? hats_out_of_memory(error)
                             : note_segment(hats_buffer_text(&path), number, claims, error);
            hats_buffer_free(&path);
        }
    }
    hats_directory_list_free(&files);
    return ok;
}

bool hats_trail_claims_read(const char *directory, hats_trail_claims *claims, hats_error *error) {
    if (!note_segments(directory, claims, error)) {
        return false;
    }
    /* An auditor's copy has no identity, and on the machine only the recorder may read it. */
    hats_trail_identity identity;
    if (!hats_trail_identity_read(directory, &identity, error)) {
        return claims->key_count > 0 && !error->is_fault;
    }
    if (note_key(claims, &identity.names, identity.key.id, error) == NULL) {
        const hats_error cause = *error;
        return hats_fail(error, "%s/%s: %s", directory, HATS_RECORDER_DIRECTORY, cause.message);
    }
    return true;
}
