#include "trail/identity.h"

#include "base/file.h"
#include "base/hex.h"
#include "trail/names.h"
#include "json/access.h"
#include "json/dump.h"
#include "json/tree.h"

#include <errno.h>
#include <unistd.h>

enum {
    VERSION = 1,
    MAX_FILE = 64 * 1024,
};

static hats_bytes member(const json_t *object, const char *name) {
    return hats_string_bytes(json_object_get(object, name));
}

static bool copy_text(hats_bytes text, char *out, size_t room) {
    if (text.size == 0 || text.size >= room || memchr(text.data, 0, text.size) != NULL) {
        return false;
    }
    memcpy(out, text.data, text.size);
    out[text.size] = '\0';
    return true;
}

static bool copy_origin(hats_bytes text, char out[HATS_TRAIL_ORIGIN_MAX + 1]) {
    return hats_is_trail_origin(text) && copy_text(text, out, HATS_TRAIL_ORIGIN_MAX + 1);
}

/* Returns NULL, or the member that is wrong. */
static const char *take_members(const json_t *root, hats_trail_identity *identity) {
    hats_trail_names *names = &identity->names;
    if (!hats_uuid_parse(member(root, "trail_id"), names->id)) {
        return "trail_id";
    }
    if (!hats_is_trail_name(member(root, "name")) ||
        !copy_text(member(root, "name"), names->name, sizeof names->name)) {
        return "name";
    }
    if (hats_text_normalise(member(root, "tenant"), names->tenant) != NULL) {
        return "tenant";
    }
    if (!copy_origin(member(root, "origin"), names->origin)) {
        return "origin";
    }
    if (json_object_get(root, "replaces") != NULL &&
        !copy_origin(member(root, "replaces"), identity->replaces)) {
        return "replaces";
    }
    if (!copy_text(member(root, "signing_key"), identity->key_path, sizeof identity->key_path)) {
        return "signing_key";
    }
    if (!hats_hex_decode(member(root, "log_public_key"), identity->log_key, HATS_LOG_KEY_SIZE)) {
        return "log_public_key";
    }
    if (!hats_hex_decode(member(root, "public_key"), identity->key.bytes, HATS_PUBLIC_KEY_SIZE)) {
        return "public_key";
    }
    hats_sha3_256(identity->key.bytes, HATS_PUBLIC_KEY_SIZE, identity->key.id);
    return NULL;
}

bool hats_trail_identity_parse(hats_bytes text, hats_trail_identity *identity, hats_error *error) {
    json_t *root = hats_json_tree_parse(text, &(hats_json_options){0}, NULL, error);
    if (root == NULL) {
        return false;
    }
    memset(identity, 0, sizeof *identity);
    const int64_t version = hats_member_number(root, "hats_trail");
    const char *wrong = version == VERSION ? take_members(root, identity) : "hats_trail";
    json_decref(root);
    if (version > VERSION) {
        return hats_fail(error, "a later release of hats made this trail; upgrade hats");
    }
    return wrong == NULL ||
           hats_fail(error, "\"%s\" is missing or damaged; restore this file from a backup", wrong);
}

static bool read_file(const char *directory, const char *path, hats_trail_identity *identity,
                      hats_error *error) {
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
        return hats_fail(error,
                         "%s: no trail is recorded here, as there is no " HATS_RECORDER_DIRECTORY
                         "/" HATS_IDENTITY_FILE "; `hats trail init` makes a new one",
                         directory);
    }
    hats_buffer text = {0};
    bool ok = hats_file_read(path, MAX_FILE, &text, error);
    if (ok && !hats_trail_identity_parse(hats_buffer_bytes(&text), identity, error)) {
        hats_error_in_file(error, path);
        ok = false;
    }
    hats_buffer_free(&text);
    return ok;
}

bool hats_trail_identity_read(const char *directory, hats_trail_identity *identity,
                              hats_error *error) {
    hats_buffer path = {0};
    hats_buffer_printf(&path, "%s/" HATS_RECORDER_DIRECTORY "/" HATS_IDENTITY_FILE, directory);
    const bool ok = path.failed ? hats_out_of_memory(error)
                                : read_file(directory, hats_buffer_text(&path), identity, error);
    hats_buffer_free(&path);
    return ok;
}

void hats_trail_identity_format(hats_buffer *out, const hats_trail_identity *identity) {
    const hats_trail_names *names = &identity->names;
    char key[2 * HATS_PUBLIC_KEY_SIZE + 1];
    hats_hex_encode(identity->key.bytes, HATS_PUBLIC_KEY_SIZE, key);
    json_t *root = json_pack("{si ss ss ss ss ss* ss ss ss}", "hats_trail", VERSION, "trail_id",
                             hats_uuid_format(names->id).text, "name", names->name, "tenant",
                             names->tenant, "origin", names->origin, "replaces",
                             identity->replaces[0] != '\0' ? identity->replaces : NULL,
                             "signing_key", identity->key_path, "log_public_key",
                             hats_hex32(identity->log_key).text, "public_key", key);
    hats_json_append(out, root, JSON_INDENT(2));
    hats_buffer_append_byte(out, '\n');
    json_decref(root);
}
