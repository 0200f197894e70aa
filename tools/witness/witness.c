#include "witness.h"

#include "base/directory.h"
#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DIRECTORY_MOST = PATH_MAX - 256, /* which leaves room for every name within it */
    KEY_FILE_MOST = 4096,
};

typedef struct {
    char text[PATH_MAX];
} path;

static path path_of(const hats_witness *witness, const char *name) {
    path joined;
    (void)snprintf(joined.text, sizeof joined.text, "%s/%s", witness->directory, name);
    return joined;
}

static bool set_directory(hats_witness *witness, const char *directory, hats_error *error) {
    witness->directory = directory;
    return strlen(directory) <= DIRECTORY_MOST ||
           hats_fail(error, "the directory's path is too long");
}

static bool make_empty_directory(const char *directory, hats_error *error) {
    if (mkdir(directory, 0755) != 0 && errno != EEXIST) {
        return hats_fail(error, "%s: cannot create: %s", directory, strerror(errno));
    }
    hats_directory_list files;
    if (!hats_list_directory(directory, &files)) {
        return hats_fail(error, "%s: cannot read: %s", directory, strerror(errno));
    }
    bool is_empty = true;
    for (size_t i = 0; i < files.count; i++) {
        is_empty = is_empty && strcmp(files.entries[i]->d_name, "lost+found") == 0;
    }
    hats_directory_list_free(&files);
    return is_empty ||
           hats_fail(error, "%s: already holds files; give a new or empty directory", directory);
}

bool hats_witness_create(hats_witness *witness, const char *directory, const char *name,
                         hats_error *error) {
    if (!set_directory(witness, directory, error) ||
        !hats_ed25519_generate(&witness->secret, error) ||
        !hats_note_key_make(hats_bytes_of(name), HATS_NOTE_WITNESS_KEY, witness->secret.public_key,
                            &witness->key, error)) {
        return false;
    }
    hats_buffer text = {0};
    hats_note_key_append(&text, &witness->key);
    hats_buffer_append_byte(&text, '\n');
    /* The verifier key comes last, because it is what makes the directory a witness. */
    const bool ok =
        (!text.failed || hats_out_of_memory(error)) && make_empty_directory(directory, error) &&
        hats_sync_directory_of(path_of(witness, "../.").text, error) &&
        hats_ed25519_save(&witness->secret, path_of(witness, "witness.key").text, error) &&
        make_empty_directory(path_of(witness, "logs").text, error) &&
        hats_file_write(path_of(witness, "witness.vkey").text, hats_buffer_bytes(&text), 0644,
                        HATS_KEEP_EXISTING, error);
    hats_buffer_free(&text);
    return ok;
}

bool hats_witness_open(hats_witness *witness, const char *directory, hats_error *error) {
    if (!set_directory(witness, directory, error)) {
        return false;
    }
    const path file = path_of(witness, "witness.vkey");
    if (access(file.text, F_OK) != 0 && errno != EACCES) {
        return hats_fail(error, "%s: not a witness's directory; \"hats witness init\" makes one",
                         directory);
    }
    hats_buffer text = {0};
    bool ok = hats_file_read(file.text, KEY_FILE_MOST, &text, error);
    if (ok && !hats_note_key_parse(hats_buffer_bytes(&text), HATS_NOTE_WITNESS_KEY, &witness->key,
                                   error)) {
        hats_error_in_file(error, file.text);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}

bool hats_witness_open_as_owner(hats_witness *witness, const char *directory, hats_error *error) {
    if (!hats_witness_open(witness, directory, error)) {
        return false;
    }
    struct stat status;
    const path file = path_of(witness, "witness.key");
    if (stat(file.text, &status) == 0 && status.st_uid != geteuid()) {
        return hats_fail(
            error, "%s: belongs to another user; run this as that user: sudo -u '#%u' hats ...",
            directory, (unsigned)status.st_uid);
    }
    return hats_ed25519_load(&witness->secret, file.text, error) &&
           (memcmp(witness->secret.public_key, witness->key.public_key, HATS_ED25519_KEY_SIZE) ==
                0 ||
            hats_fail(error, "%s: is not the key of witness.vkey beside it", file.text));
}

void hats_witness_close(hats_witness *witness) {
    hats_ed25519_free(&witness->secret);
}
