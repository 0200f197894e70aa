/* Adding those who vouch for a trail from outside: witnesses, authorities and erasers. */
#include "command.h"

#include "base/file.h"
#include "base/hex.h"
#include "base/utf8.h"
#include "canon/duration.h"
#include "stamp/stamp.h"

#include <errno.h>
#include <stdlib.h>

static const hats_yaml *anchors_of(const trust_file *file) {
    const hats_yaml *root = file->text.trust.root;
    return root != NULL ? hats_yaml_get(root, "anchors") : NULL;
}

static bool append_anchor(trust_file *file, const char *list, json_t *item, hats_error *error) {
    hats_trust_text *text = &file->text;
    const bool ok = anchors_of(file) != NULL
                        ? hats_trust_text_append(text, anchors_of(file), list, item, error)
                        : hats_trust_text_set(text, text->trust.root, "anchors",
                                              json_pack("{s[o]}", list, item), error);
    return trust_in_file(file, ok, error);
}

static bool set_for_anchors(trust_file *file, const char *key, json_t *value, hats_error *error) {
    return trust_in_file(
        file, hats_trust_text_set(&file->text, anchors_of(file), key, value, error), error);
}

static bool set_max_delay(trust_file *file, hats_error *error) {
    const char *typed = hats_flag_value(file->arguments, "max-delay");
    int64_t delay = 0;
    if (typed == NULL) {
        return true;
    }
    if (!hats_duration_parse(hats_bytes_of(typed), &delay)) {
        return hats_fail(error, "--max-delay takes " HATS_DURATION_SPELLING ", not \"%s\"", typed);
    }
    return set_for_anchors(file, "max_delay", json_string(typed), error);
}

/* ---- add-witness ---- */

static bool lists_witness(const hats_trust_anchors *anchors, const hats_note_key *key) {
    for (size_t i = 0; i < anchors->witness_count; i++) {
        const hats_note_key *listed = &anchors->witnesses[i];
        if (strcmp(listed->name, key->name) == 0 &&
            memcmp(listed->public_key, key->public_key, sizeof key->public_key) == 0) {
            return true;
        }
    }
    return false;
}

static bool append_witness(trust_file *file, const hats_note_key *key, hats_error *error) {
    hats_buffer spelt = {0};
    hats_note_key_append(&spelt, key);
    json_t *item = spelt.failed ? NULL : json_string(hats_buffer_text(&spelt));
    hats_buffer_free(&spelt);
    return append_anchor(file, "witnesses", item, error);
}

bool trust_add_witness(trust_file *file, hats_error *error) {
    const hats_trust_anchors *anchors = &file->text.trust.anchors;
    hats_note_key key;
    uint64_t quorum = 0;
    if (!hats_note_key_parse(hats_bytes_of(file->arguments->operands[0]), HATS_NOTE_WITNESS_KEY,
                             &key, error) ||
        !hats_flag_number(file->arguments, "quorum", 1, HATS_TRUST_MAX_WITNESSES, &quorum, error) ||
        !trust_load_for_change(file, true, error)) {
        return false;
    }
    const bool is_new = !lists_witness(anchors, &key);
    if ((is_new && !append_witness(file, &key, error)) ||
        (quorum > 0 && !set_for_anchors(file, "quorum", json_integer((json_int_t)quorum), error)) ||
        !set_max_delay(file, error) || !trust_save(file, error)) {
        return false;
    }
    hats_print_line("%s the witness %s.", is_new ? "Added" : "Already listed:", key.name);
    hats_print_line(
        "Each segment of a trail now needs %zu of %zu witnesses within %s of its opening.",
        anchors->quorum, anchors->witness_count, hats_duration_format(anchors->max_delay).text);
    return true;
}

/* ---- add-authority ---- */

static bool check_certificates(const char *path, hats_error *error) {
    hats_buffer pem = {0};
    bool ok = hats_file_read(path, HATS_STAMP_MAX_PEM, &pem, error);
    if (ok) {
        hats_stamp_authority *authority =
            hats_stamp_authority_parse(hats_buffer_bytes(&pem), error);
        ok = authority != NULL;
        if (!ok) {
            hats_error_in_file(error, path);
        }
        hats_stamp_authority_free(authority);
    }
    hats_buffer_free(&pem);
    return ok;
}

/* With links followed, in the file's arena. NULL on failure. */
static const char *real_path(trust_file *file, const char *path, hats_error *error) {
    char *real = realpath(path, NULL);
    if (real == NULL) {
        (void)hats_fail(error, "%s: %s; give a file that will stay where it is", path,
                        strerror(errno));
        return NULL;
    }
    const char *kept = hats_arena_text(&file->text.arena, real);
    free(real);
    return kept != NULL || hats_out_of_memory(error) ? kept : NULL;
}

/* Relative if it lies within the trust file's directory, so that the two can be moved together. */
static bool path_from_trust_file(trust_file *file, const char *path, const char **written,
                                 hats_error *error) {
    hats_buffer beside = {0};
    hats_path_append_directory(&beside, file->name);
    hats_buffer_append_text(&beside, ".");
    const char *directory = !beside.failed || hats_out_of_memory(error)
                                ? real_path(file, hats_buffer_text(&beside), error)
                                : NULL;
    hats_buffer_free(&beside);
    const char *whole = directory != NULL ? real_path(file, path, error) : NULL;
    if (whole == NULL) {
        return false;
    }
    const size_t size = strlen(directory);
    *written =
        strncmp(whole, directory, size) == 0 && whole[size] == '/' ? whole + size + 1 : whole;
    return hats_utf8_is_valid(hats_bytes_of(*written)) ||
           hats_fail(error, "%s: a trust file cannot hold a path that is not UTF-8; rename it",
                     path);
}

bool trust_add_authority(trust_file *file, hats_error *error) {
    const hats_trust_anchors *anchors = &file->text.trust.anchors;
    const char *given = file->arguments->operands[0];
    const char *name = NULL;
    const char *path = NULL;
    if (!trust_normal_text(file, "name", hats_flag_value(file->arguments, "name"), &name, error) ||
        !check_certificates(given, error) || !trust_load_for_change(file, true, error) ||
        !path_from_trust_file(file, given, &path, error)) {
        return false;
    }
    bool is_new = true;
    for (size_t i = 0; i < anchors->authority_count; i++) {
        const hats_trust_authority *listed = &anchors->authorities[i];
        is_new =
            is_new && (strcmp(listed->name, name) != 0 || strcmp(listed->certificates, path) != 0);
    }
    if ((is_new &&
         !append_anchor(file, "authorities",
                        json_pack("{ss ss}", "name", name, "certificates", path), error)) ||
        !set_max_delay(file, error) || !trust_save(file, error)) {
        return false;
    }
    hats_print_line("%s the authority %s, with the certificates in %s.",
                    is_new ? "Added" : "Already listed:", name, path);
    hats_print_line("Each segment of a trail now needs a time stamp within %s of its opening.",
                    hats_duration_format(anchors->max_delay).text);
    return true;
}

/* ---- add-eraser ---- */

bool trust_add_eraser(trust_file *file, hats_error *error) {
    const char *name = NULL;
    uint8_t key_id[HATS_HASH_SIZE];
    if (!trust_normal_text(file, "name", hats_flag_value(file->arguments, "name"), &name, error) ||
        !trust_key_id_of(file->arguments->operands[0], key_id, error) ||
        !trust_load_for_change(file, true, error)) {
        return false;
    }
    json_t *item = json_pack("{ss ss}", "name", name, "key_id", hats_hex32(key_id).text);
    if (!trust_in_file(
            file,
            hats_trust_text_append(&file->text, file->text.trust.root, "erasers", item, error),
            error) ||
        !trust_save(file, error)) {
        return false;
    }
    hats_print_line("Added the eraser %s, key %s, to %s.", name, hats_hex32(key_id).text,
                    file->name);
    return true;
}
