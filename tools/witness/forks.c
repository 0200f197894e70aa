#include "forks.h"

#include "base/file.h"
#include "canon/time.h"
#include "json/access.h"
#include "json/build.h"
#include "json/dump.h"
#include "json/tree.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static hats_witness_path path_of(const hats_witness_log *log, bool is_proven, uint32_t number) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s-%u.json", is_proven ? "fork" : "possible-fork", number);
    return hats_witness_log_file(log, name);
}

/* The root that a proof gives the older tree: its first hash, under each later one that stands to
 * the left. The older size is no power of two, or the proof would leave that first hash out. */
static void find_old_root(const hats_note_request *request, uint8_t root[HATS_HASH_SIZE]) {
    const hats_consistency_proof *proof = &request->proof;
    const int whole = __builtin_ctzll(request->old_size);
    uint64_t old_node = (request->old_size - 1) >> whole;
    uint64_t last_node = (request->checkpoint.size - 1) >> whole;
    memcpy(root, proof->hashes[0], HATS_HASH_SIZE);
    for (size_t next = 1; old_node > 0 && next < proof->count; old_node >>= 1, last_node >>= 1) {
        if (old_node % 2 == 1) {
            uint8_t pair[1 + 2 * HATS_HASH_SIZE] = {1};
            memcpy(pair + 1, proof->hashes[next], HATS_HASH_SIZE);
            memcpy(pair + 1 + HATS_HASH_SIZE, root, HATS_HASH_SIZE);
            hats_sha256(pair, sizeof pair, root);
        }
        next += old_node % 2 == 1 || old_node < last_node ? 1 : 0;
    }
}

static bool is_proven(const hats_witness_log *log, const hats_note_request *request) {
    const hats_note_checkpoint *held = &log->checkpoint;
    const hats_note_checkpoint *offered = &request->checkpoint;
    if (offered->size == held->size) {
        return memcmp(offered->root, held->root, HATS_HASH_SIZE) != 0;
    }
    if (request->proof.count == 0) {
        return false;
    }
    uint8_t other[HATS_HASH_SIZE];
    find_old_root(request, other);
    return memcmp(other, held->root, HATS_HASH_SIZE) != 0 &&
           hats_consistency_holds(&request->proof, held->size, other, offered->size, offered->root);
}

/* `*kept` stays NULL if there is no such file. */
static bool read_evidence(const char *path, json_t **kept, hats_error *error) {
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        return true;
    }
    hats_buffer text = {0};
    if (hats_file_read(path, 8 * HATS_NOTE_MAX_SIZE, &text, error)) {
        *kept =
            hats_json_tree_parse(hats_buffer_bytes(&text), &(hats_json_options){0}, NULL, error);
        if (*kept == NULL) {
            hats_error_in_file(error, path);
        }
    }
    hats_buffer_free(&text);
    return *kept != NULL;
}

static bool write_evidence(const char *path, const hats_witness_log *log,
                           const hats_note_request *request, hats_bytes refused, uint64_t now,
                           hats_error *error) {
    hats_buffer proof = {0}, text = {0};
    hats_note_request_append_start(&proof, request->old_size, &request->proof);
    json_t *evidence = json_pack(
        "{s:s, s:I, s:I, s:s, s:s%, s:s}", "time", hats_time_format((int64_t)now * 1000).text,
        "size", (json_int_t)request->checkpoint.size, "cosigned_size",
        (json_int_t)log->checkpoint.size, "cosigned", hats_buffer_text(&log->cosigned), "refused",
        (const char *)refused.data, refused.size, "proof", hats_buffer_text(&proof));
    hats_json_append(&text, evidence, JSON_INDENT(2));
    hats_buffer_append_byte(&text, '\n');
    const bool ok =
        (!(proof.failed || text.failed) || hats_out_of_memory(error)) &&
        hats_file_write(path, hats_buffer_bytes(&text), 0644, HATS_KEEP_EXISTING, error);
    json_decref(evidence);
    hats_buffer_free(&proof);
    hats_buffer_free(&text);
    return ok;
}

bool hats_witness_fork_keep(const hats_witness_log *log, const hats_note_request *request,
                            hats_bytes refused, uint64_t now, hats_error *error) {
    const bool proven = is_proven(log, request);
    if (!proven && request->checkpoint.size == log->checkpoint.size) {
        return true; /* the tree that we hold, sent with a needless proof */
    }
    for (uint32_t number = 1; number <= HATS_WITNESS_MAX_FORKS; number++) {
        const hats_witness_path path = path_of(log, proven, number);
        json_t *kept = NULL;
        if (!read_evidence(path.text, &kept, error)) {
            return false;
        }
        if (kept == NULL) {
            return write_evidence(path.text, log, request, refused, now, error);
        }
        const bool is_repeat =
            hats_bytes_equal(hats_string_bytes(json_object_get(kept, "refused")), refused);
        json_decref(kept);
        if (is_repeat) {
            break;
        }
    }
    return true;
}

json_t *hats_witness_forks(const hats_witness_log *log, hats_error *error) {
    json_t *forks = json_array();
    for (uint32_t i = 0; forks != NULL && i < 2 * HATS_WITNESS_MAX_FORKS; i++) {
        const bool proven = i < HATS_WITNESS_MAX_FORKS;
        const hats_witness_path path = path_of(log, proven, i % HATS_WITNESS_MAX_FORKS + 1);
        json_t *kept = NULL;
        if (!read_evidence(path.text, &kept, error)) {
            json_decref(forks);
            return NULL;
        }
        if (kept != NULL) {
            forks = hats_with_item(
                forks, json_pack("{s:o, s:s, s:b, s:I, s:I}", "file",
                                 hats_json_tree_printf("%s", path.text), "time",
                                 hats_member_text(kept, "time"), "proven", proven, "size",
                                 (json_int_t)hats_member_number(kept, "size"), "cosigned_size",
                                 (json_int_t)hats_member_number(kept, "cosigned_size")));
        }
        json_decref(kept);
    }
    if (forks == NULL) {
        (void)hats_out_of_memory(error);
    }
    return forks;
}
