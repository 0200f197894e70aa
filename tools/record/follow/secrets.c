#include "secrets.h"

#include <sys/stat.h>

enum {
    /* No key file is larger. So a log cannot stay out of the trail by starting like one. */
    MAX_KEY_FILE = 16 * 1024
};

static bool is_key(hats_bytes text) {
    static const char member[] = "\"hats_secret_key\"";
    if (text.size > MAX_KEY_FILE) {
        return false;
    }
    /* An editor may have put white space or a byte order mark first. */
    while (hats_take_one_of(&text, " \t\r\n\xef\xbb\xbf") != 0) {
    }
    return hats_bytes_start_with(text, "-----BEGIN PRIVATE KEY-----") ||
           (hats_bytes_start_with(text, "{") &&
            memmem(text.data, text.size, member, strlen(member)) != NULL);
}

static bool is_file(const char *path, int fd) {
    struct stat named;
    struct stat opened;
    return path != NULL && stat(path, &named) == 0 && fstat(fd, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool hats_is_secret(const hats_follow_options *options, int fd, hats_bytes start) {
    return is_key(start) || is_file(options->passphrase_file, fd);
}
