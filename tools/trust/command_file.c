/* Loading and saving the trust file, and the values that several subcommands take. */
#include "command.h"

#include "base/file.h"
#include "base/hex.h"
#include "bundle/read.h"
#include "canon/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool trust_in_file(const trust_file *file, bool ok, hats_error *error) {
    if (!ok) {
        hats_error_in_file(error, file->name);
    }
    return ok;
}

static bool lock(trust_file *file, hats_error *error) {
    file->target = realpath(file->name, NULL);
    hats_buffer path = {0};
    hats_path_append_directory(&path, file->target != NULL ? file->target : file->name);
    hats_buffer_append_text(&path, ".");
    const bool ok = path.failed
                        ? hats_out_of_memory(error)
                        : hats_directory_lock_take(&file->lock, hats_buffer_text(&path), error);
    hats_buffer_free(&path);
    return trust_in_file(file, ok, error);
}

static bool load(trust_file *file, bool may_be_new, hats_error *error) {
    hats_buffer contents = {0};
    struct stat status;
    const bool is_new = may_be_new && lstat(file->name, &status) != 0 && errno == ENOENT;
    const bool ok =
        (is_new || hats_file_read(file->name, HATS_YAML_MAX_SIZE, &contents, error)) &&
        trust_in_file(file, hats_trust_text_load(&file->text, hats_buffer_bytes(&contents), error),
                      error);
    hats_buffer_free(&contents);
    return ok;
}

bool trust_load(trust_file *file, hats_error *error) {
    return load(file, false, error);
}

bool trust_load_for_change(trust_file *file, bool may_be_new, hats_error *error) {
    return lock(file, error) && load(file, may_be_new, error);
}

bool trust_save(const trust_file *file, hats_error *error) {
    const char *path = file->target != NULL ? file->target : file->name;
    hats_buffer contents = {0};
    hats_trust_text_save(&file->text, &contents);
    hats_new_file out = {0};
    bool ok = (!contents.failed || hats_out_of_memory(error)) &&
              hats_new_file_open(&out, path, 0666, error);
    struct stat old;
    if (ok && stat(path, &old) == 0) {
        /* Only root can give a file away, and for anyone else it changes owner as in an editor. */
        ok = ((fchown(out.fd, old.st_uid, old.st_gid) == 0 || errno == EPERM) &&
              fchmod(out.fd, old.st_mode & 0777) == 0) ||
             hats_fail(error, "%s: %s", path, strerror(errno));
    }
    ok = ok && hats_fd_write(out.fd, path, contents.data, contents.size, error) &&
         hats_new_file_commit(&out, HATS_REPLACE_EXISTING, error);
    hats_new_file_close(&out);
    hats_buffer_free(&contents);
    return ok;
}

int32_t trust_with_file(const hats_arguments *arguments,
                        bool (*work)(trust_file *file, hats_error *error)) {
    trust_file file = {.arguments = arguments, .name = hats_flag_value(arguments, "trust")};
    hats_error error;
    const bool ok = work(&file, &error);
    hats_trust_text_free(&file.text);
    free(file.target);
    hats_directory_lock_release(&file.lock);
    return ok ? 0 : hats_complain(&error);
}

bool trust_key_id_of(const char *key, uint8_t id[HATS_HASH_SIZE], hats_error *error) {
    if (hats_hex_decode(hats_bytes_of(key), id, HATS_HASH_SIZE)) {
        return true;
    }
    const size_t digits = strspn(key, "0123456789abcdefABCDEF");
    if (digits >= 8 && key[digits] == '\0' && access(key, F_OK) != 0) {
        return hats_fail(error,
                         "a key id has 64 hex digits, and \"%s\" has %zu; reports show only its "
                         "start, so get the whole id from the signer",
                         key, digits);
    }
    hats_buffer contents = {0};
    hats_public_key parsed = {0};
    bool ok = hats_file_read(key, HATS_KEY_FILE_MAX, &contents, error);
    if (ok && !hats_public_key_parse(hats_buffer_bytes(&contents), &parsed, error)) {
        hats_error_in_file(error, key);
        ok = false;
    }
    memcpy(id, parsed.id, HATS_HASH_SIZE);
    hats_buffer_free(&contents);
    return ok;
}

bool trust_normal_text(trust_file *file, const char *flag, const char *given, const char **text,
                       hats_error *error) {
    char normal[HATS_TEXT_MAX + 1];
    const char *wrong = hats_text_normalise(hats_bytes_of(given), normal);
    if (wrong != NULL) {
        return hats_fail(error, "--%s is not usable: %s", flag, wrong);
    }
    *text = hats_arena_text(&file->text.arena, normal);
    return *text != NULL || hats_out_of_memory(error);
}
