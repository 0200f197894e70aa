#include "secrets.h"

#include "base/same_file.h"
#include "keys/file.h"

enum {
    /* No key file is larger. So a log cannot stay out of the trail by starting like one. */
    MAX_KEY_FILE = 16 * 1024
};

/* A log that only mentions the member is no key. */
static bool is_hats_key(hats_bytes text) {
    hats_key_file file;
    hats_error unused;
    const bool is_one = hats_key_file_parse(text, &file, &unused);
    hats_key_file_wipe(&file);
    return is_one;
}

static bool is_key(hats_bytes text) {
    if (text.size > MAX_KEY_FILE) {
        return false;
    }
    /* An editor may have put white space or a byte order mark first. */
    while (hats_take_one_of(&text, " \t\r\n\xef\xbb\xbf") != 0) {
    }
    return hats_bytes_start_with(text, "-----BEGIN PRIVATE KEY-----") ||
           (hats_bytes_start_with(text, "{") && is_hats_key(text));
}

static bool is_file(const char *path, int fd) {
    struct stat opened;
    return path != NULL && fstat(fd, &opened) == 0 && hats_path_is_file(path, &opened);
}

bool hats_is_secret(const hats_follow_options *options, int fd, hats_bytes start) {
    return is_key(start) || is_file(options->passphrase_file, fd);
}
