#include "checkpoint_file.h"

#include "base/file.h"
#include "base/hex.h"
#include "note/signature.h"
#include "trail/names.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* One process at a time anchors a trail. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* It may be evidence of a history that was lost, so it is named by its contents and replaces none.
 */
static bool set_aside(const char *directory, uint64_t number, const char *path, hats_bytes contents,
                      hats_error *error) {
    uint8_t hash[HATS_HASH_SIZE];
    char name[64];
    hats_sha256(contents.data, contents.size, hash);
    (void)snprintf(name, sizeof name, "%s.%.16s",
                   hats_trail_file(number, HATS_CHECKPOINT_SUFFIX).text, hats_hex32(hash).text);
    return rename(path, hats_home_file(directory, name).text) == 0 ||
           hats_cannot(error, path, "move");
}

static bool write_merged(const hats_anchor_peer *peer, uint64_t number,
                         const hats_signed_note *note, hats_bytes line, hats_error *error) {
    hats_note_signature earlier;
    if (!hats_note_verify(note, &peer->key, &earlier, error)) {
        return false;
    }
    if (earlier.verdict == HATS_NOTE_VALID) {
        return true;
    }
    hats_buffer merged = {0};
    hats_buffer_append(&merged, note->text.data, note->text.size);
    hats_buffer_append_byte(&merged, '\n');
    hats_bytes rest = note->lines;
    hats_note_line other;
    for (size_t count = 1; count < HATS_NOTE_MAX_LINES && hats_note_take_line(&rest, &other);
         count++) {
        if (!hats_note_line_is_of(&other, &peer->key)) {
            hats_buffer_append(&merged, other.whole.data, other.whole.size);
        }
    }
    hats_buffer_append(&merged, line.data, line.size);
    const bool ok = (!merged.failed || hats_out_of_memory(error)) &&
                    hats_anchor_write(peer->trail->directory, number, HATS_CHECKPOINT_SUFFIX,
                                      hats_buffer_bytes(&merged), HATS_REPLACE_EXISTING, error);
    hats_buffer_free(&merged);
    return ok;
}

static bool add_in_turn(const hats_anchor_peer *peer, uint64_t number, const hats_signed_note *note,
                        hats_bytes line, hats_buffer *file, hats_error *error) {
    const char *directory = peer->trail->directory;
    const hats_home_path path = hats_anchor_path(directory, number, HATS_CHECKPOINT_SUFFIX);
    if (access(path.text, F_OK) != 0 && errno == ENOENT) {
        return write_merged(peer, number, note, line, error);
    }
    if (!hats_file_read(path.text, HATS_NOTE_MAX_SIZE, file, error)) {
        return false;
    }
    hats_signed_note stored;
    if (hats_note_split(hats_buffer_bytes(file), &stored, error) &&
        hats_bytes_equal(stored.text, note->text)) {
        return write_merged(peer, number, &stored, line, error);
    }
    return set_aside(directory, number, path.text, hats_buffer_bytes(file), error) &&
           write_merged(peer, number, note, line, error);
}

bool hats_checkpoint_file_add(const hats_anchor_peer *peer, uint64_t number,
                              const hats_signed_note *note, hats_bytes line, hats_error *error) {
    hats_buffer file = {0};
    pthread_mutex_lock(&turn);
    const bool ok = add_in_turn(peer, number, note, line, &file, error);
    pthread_mutex_unlock(&turn);
    hats_buffer_free(&file);
    return ok;
}
