#include "command_signing_key.h"

#include "base/escape.h"
#include "keys/file.h"
#include "terminal.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <sys/resource.h>

enum {
    MAX_PASSPHRASE_FILE = 16 * 1024
};

static hats_bytes bytes_of(const hats_passphrase *passphrase) {
    return (hats_bytes){passphrase->bytes, passphrase->size};
}

/* A core file would hold the key. */
static void forbid_core_files(void) {
    (void)setrlimit(RLIMIT_CORE, &(const struct rlimit){0, 0});
}

static bool take_first_line(hats_bytes text, const char *path, hats_passphrase *passphrase,
                            hats_error *error) {
    if (hats_bytes_start_with(text, "\xff\xfe") || hats_bytes_start_with(text, "\xfe\xff")) {
        return hats_fail(error, "%s: the passphrase file is in UTF-16; save it as UTF-8", path);
    }
    const size_t start = hats_bytes_start_with(text, "\xef\xbb\xbf") ? 3 : 0;
    size_t end = start;
    while (end < text.size && text.data[end] != '\n') {
        end++;
    }
    end -= end > start && text.data[end - 1] == '\r';
    if (end == start) {
        return hats_fail(error, "%s: the first line, which should be the passphrase, is empty",
                         path);
    }
    if (end - start >= sizeof passphrase->bytes) {
        return hats_fail(error, "%s: a passphrase must be shorter than %zu bytes", path,
                         sizeof passphrase->bytes);
    }
    passphrase->size = end - start;
    memcpy(passphrase->bytes, text.data + start, passphrase->size);
    return true;
}

static bool read_passphrase(const char *path, hats_passphrase *passphrase, hats_error *error) {
    hats_buffer text = {0};
    const bool ok = hats_file_read(path, MAX_PASSPHRASE_FILE, &text, error) &&
                    take_first_line(hats_buffer_bytes(&text), path, passphrase, error);
    hats_buffer_wipe(&text);
    return ok;
}

bool hats_flag_passphrase(const hats_arguments *arguments, const char *key_path,
                          hats_passphrase *passphrase, hats_error *error) {
    forbid_core_files();
    const char *path = hats_flag_value(arguments, "passphrase-file");
    if (path != NULL) {
        return read_passphrase(path, passphrase, error);
    }
    if (!hats_can_ask(true)) {
        return hats_fail(error,
                         "%s: the key is encrypted, and there is no terminal to ask for its "
                         "passphrase; give --passphrase-file FILE",
                         key_path);
    }
    char prompt[160];
    (void)snprintf(prompt, sizeof prompt,
                   "Passphrase for %s: ", hats_excerpt(hats_bytes_of(key_path)).text);
    return hats_ask_secret(prompt, passphrase, error);
}

hats_secret_key *hats_flag_signing_key(const hats_arguments *arguments, hats_error *error) {
    const char *path = hats_flag_value(arguments, "signing-key");
    if (path == NULL) {
        (void)hats_fail(error, "--signing-key is needed; `hats keygen NAME` makes a key");
        return NULL;
    }
    forbid_core_files();
    hats_key_file file;
    hats_passphrase passphrase = {0};
    hats_secret_key *key = NULL;
    if (hats_key_file_read(path, &file, error) &&
        (!file.is_encrypted || hats_flag_passphrase(arguments, path, &passphrase, error))) {
        key = hats_key_file_unlock(&file, bytes_of(&passphrase), error);
        if (key == NULL) {
            hats_error_in_file(error, path);
        }
    }
    hats_key_file_wipe(&file);
    OPENSSL_cleanse(&passphrase, sizeof passphrase);
    return key;
}

static bool confirm(const hats_passphrase *passphrase, hats_error *error) {
    hats_passphrase again;
    const bool ok = hats_ask_secret("The same passphrase again: ", &again, error) &&
                    (hats_bytes_equal(bytes_of(passphrase), bytes_of(&again)) ||
                     hats_fail(error, "the two passphrases differ; no key was written"));
    OPENSSL_cleanse(&again, sizeof again);
    return ok;
}

bool hats_flag_new_passphrase(const hats_arguments *arguments, hats_passphrase *passphrase,
                              hats_error *error) {
    forbid_core_files();
    passphrase->size = 0;
    const char *path = hats_flag_value(arguments, "passphrase-file");
    if (path != NULL) {
        return read_passphrase(path, passphrase, error);
    }
    return !hats_can_ask(false) ||
           (hats_ask_secret("Passphrase for the new key (empty for none): ", passphrase, error) &&
            (passphrase->size == 0 || confirm(passphrase, error)));
}
