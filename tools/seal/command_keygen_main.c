#include "cli/output.h"
#include "command_recover.h"
#include "command_signing_key.h"

#include "base/hex.h"
#include "base/same_file.h"
#include "keys/file.h"
#include "tools/seal/producer/output.h"
#include "tools/seal/producer/pair.h"

#include <openssl/crypto.h>
#include <signal.h>

HATS_MODULE_EXPORT hats_command_main hats_keygen_main;

typedef struct {
    hats_buffer secret_path;
    hats_buffer public_path;
    hats_overwrite overwrite;
    hats_passphrase passphrase;
    hats_new_file public_file;
    hats_secret_key *key;
} key_pair;

static bool check_target(const hats_arguments *arguments, const key_pair *pair, const char *path,
                         hats_error *error) {
    const char *passphrase_path = hats_flag_value(arguments, "passphrase-file");
    if (passphrase_path != NULL && hats_paths_are_one_file(path, passphrase_path)) {
        return hats_fail(error, "%s: this is the passphrase file; choose another NAME", path);
    }
    return hats_output_check_name(path, pair->overwrite, error);
}

/* Whatever can go wrong with the files should do so before anybody types a passphrase. */
static bool prepare_files(const hats_arguments *arguments, key_pair *pair, hats_error *error) {
    const char *name = arguments->operands[0];
    if (name[0] == '\0' || name[strlen(name) - 1] == '/') {
        return hats_fail(error, "NAME starts the names of two files, as in `hats keygen acme`");
    }
    /* Whoever types acme.key does not want acme.key.key. */
    const char *dot = strrchr(name, '.');
    const bool has_suffix =
        dot != NULL && dot > name && dot[-1] != '/' && strcmp(dot, HATS_SECRET_KEY_SUFFIX) == 0;
    const int stem = (int)(has_suffix ? (size_t)(dot - name) : strlen(name));
    hats_buffer_printf(&pair->secret_path, "%.*s" HATS_SECRET_KEY_SUFFIX, stem, name);
    hats_buffer_printf(&pair->public_path, "%.*s" HATS_PUBLIC_KEY_SUFFIX, stem, name);
    if (pair->secret_path.failed || pair->public_path.failed) {
        return hats_out_of_memory(error);
    }
    return hats_recover_key_pair(hats_buffer_text(&pair->secret_path), error) &&
           check_target(arguments, pair, hats_buffer_text(&pair->secret_path), error) &&
           check_target(arguments, pair, hats_buffer_text(&pair->public_path), error) &&
           hats_output_open(&pair->public_file, hats_buffer_text(&pair->public_path), 0666, error);
}

static bool write_files(key_pair *pair, hats_error *error) {
    hats_key_file file;
    hats_buffer secret = {0};
    hats_buffer public_text = {0};
    bool ok = hats_key_file_lock(
        pair->key, (hats_bytes){pair->passphrase.bytes, pair->passphrase.size}, &file, error);
    if (ok) {
        hats_key_file_format(&secret, &file);
        hats_public_key_format(&public_text, hats_secret_key_public(pair->key), 0);
        hats_buffer_append_byte(&public_text, '\n');
        ok = ((!secret.failed && !public_text.failed) || hats_out_of_memory(error)) &&
             hats_fd_write(pair->public_file.fd, hats_buffer_text(&pair->public_path),
                           public_text.data, public_text.size, error) &&
             hats_pair_commit(&pair->public_file, hats_buffer_text(&pair->secret_path),
                              hats_buffer_bytes(&secret), pair->overwrite, error);
    }
    hats_key_file_wipe(&file);
    hats_buffer_wipe(&secret);
    hats_buffer_free(&public_text);
    return ok;
}

static bool generate(key_pair *pair, hats_error *error) {
    hats_triple_signature trial;
    pair->key = hats_secret_key_generate(error);
    return pair->key != NULL && hats_secret_key_sign(pair->key, hats_bytes_of(""), &trial, error);
}

int32_t hats_keygen_main(const hats_arguments *arguments) {
    (void)signal(SIGXFSZ, SIG_IGN);
    key_pair pair = {.overwrite = hats_flag_given(arguments, "force") ? HATS_REPLACE_EXISTING
                                                                      : HATS_KEEP_EXISTING};
    hats_error error;
    const bool ok = prepare_files(arguments, &pair, &error) &&
                    hats_flag_new_passphrase(arguments, &pair.passphrase, &error) &&
                    generate(&pair, &error) && write_files(&pair, &error);
    if (ok) {
        hats_print_line("Secret key  %s (%s; keep it private)", hats_buffer_text(&pair.secret_path),
                        pair.passphrase.size > 0 ? "encrypted" : "not encrypted");
        hats_print_line("Public key  %s (give it to auditors)",
                        hats_buffer_text(&pair.public_path));
        hats_print_line("Key id      %s", hats_hex32(hats_secret_key_public(pair.key)->id).text);
    }
    OPENSSL_cleanse(&pair.passphrase, sizeof pair.passphrase);
    hats_secret_key_free(pair.key);
    hats_new_file_close(&pair.public_file);
    hats_buffer_free(&pair.secret_path);
    hats_buffer_free(&pair.public_path);
    return ok ? 0 : hats_complain(&error);
}
