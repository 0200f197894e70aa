#include "anchor_files.h"

#include "note/checkpoint.h"
#include "note/signature.h"

#include <inttypes.h>
#include <stdlib.h>

hats_rc hats_anchor_judge_open(hats_stage *stage, const hats_trust_anchors *listed,
                               hats_anchor_judge *judge) {
    const hats_value *path = hats_option(stage, "trust");
    const hats_named_file_extension *files =
        stage->host->get_extension(stage, HATS_NAMED_FILE_EXTENSION);
    judge->listed = listed;
    for (size_t i = 0; i < listed->authority_count; i++) {
        const hats_trust_authority *authority = &listed->authorities[i];
        if (files == NULL) {
            return hats_give_up(stage, "an isolated stage cannot read an authority's certificates");
        }
        hats_value pem;
        hats_error error;
        HATS_TRY(files->read(stage, path, authority->certificates, HATS_STAMP_MAX_PEM, &pem));
        judge->authorities[i] = hats_stamp_authority_parse(hats_value_bytes(&pem), &error);
        if (judge->authorities[i] == NULL) {
            hats_error_in_file(&error, authority->certificates);
            error.line = authority->source->line;
            return hats_stage_fail(stage, path->as.text, &error);
        }
    }
    return HATS_OK;
}

void hats_anchor_judge_close(hats_anchor_judge *judge) {
    for (size_t i = 0; i < HATS_COUNT(judge->authorities); i++) {
        hats_stamp_authority_free(judge->authorities[i]);
    }
}

/* ---- Witnesses ---- */

static bool read_checkpoint(hats_bytes file, hats_anchored_tree tree, hats_signed_note *note,
                            hats_error *error) {
    hats_note_checkpoint stated;
    if (!hats_note_checkpoint_read(file, note, &stated, error)) {
        return false;
    }
    if (stated.has_extensions) {
        return hats_fail(error, "it has extension lines");
    }
    if (!hats_bytes_is(stated.origin, tree.origin)) {
        return hats_fail(error, "it is for another origin");
    }
    if (stated.size != tree.size) {
        return hats_fail(error, "it is for a tree of %" PRIu64 " entries, and not of %" PRIu64,
                         stated.size, tree.size);
    }
    return tree.root == NULL || memcmp(stated.root, tree.root, HATS_HASH_SIZE) == 0 ||
           hats_fail(error, "it is for a tree with other content");
}

static int compare_seconds(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A witness cuts its time to a second, so the end of that second is what it proves. */
static int64_t end_of_second(uint64_t second) {
    const uint64_t last_of_year_9999 = 253402300799;
    return (int64_t)(second < last_of_year_9999 ? second + 1 : last_of_year_9999) * 1000;
}

hats_rc hats_judge_checkpoint(hats_stage *stage, const hats_anchor_judge *judge, hats_bytes file,
                              hats_anchored_tree tree, hats_anchor *anchor) {
    const hats_trust_anchors *listed = judge->listed;
    hats_signed_note note;
    hats_error error;
    *anchor = (hats_anchor){.verdict = HATS_ANCHOR_INVALID};
    if (!read_checkpoint(file, tree, &note, &error)) {
        anchor->why = hats_phrase("%s", error.message);
        return error.is_fault ? hats_stage_fail(stage, NULL, &error) : HATS_OK;
    }
    uint64_t times[HATS_TRUST_MAX_WITNESSES];
    size_t count = 0;
    for (size_t i = 0; i < listed->witness_count; i++) {
        hats_note_signature signature;
        if (!hats_note_verify(&note, &listed->witnesses[i], &signature, &error)) {
            return hats_stage_fail(stage, NULL, &error);
        }
        if (signature.verdict == HATS_NOTE_INVALID) {
            anchor->why =
                hats_phrase("the cosignature of %s does not hold", listed->witnesses[i].name);
            return HATS_OK;
        }
        if (signature.verdict == HATS_NOTE_VALID) {
            times[count++] = signature.time;
        }
    }
    if (count == 0 || count < listed->quorum) {
        anchor->verdict = HATS_ANCHOR_NONE;
        anchor->why = hats_phrase("%zu of the listed witnesses cosigned it, and the quorum is %zu",
                                  count, listed->quorum);
        return HATS_OK;
    }
    qsort(times, count, sizeof *times, compare_seconds);
    anchor->verdict = HATS_ANCHOR_VALID;
    anchor->time = end_of_second(times[listed->quorum - 1]);
    return HATS_OK;
}

/* ---- Authorities ---- */

hats_rc hats_judge_stamp(hats_stage *stage, const hats_anchor_judge *judge, hats_bytes file,
                         const uint8_t seal_digest[HATS_HASH_SIZE], hats_anchor *anchor) {
    static const hats_anchor_verdict verdicts[] = {[HATS_STAMP_INVALID] = HATS_ANCHOR_INVALID,
                                                   [HATS_STAMP_UNTRUSTED] = HATS_ANCHOR_NONE,
                                                   [HATS_STAMP_VALID] = HATS_ANCHOR_VALID};
    const hats_stamp_expectation expected = {.digest = {seal_digest, HATS_HASH_SIZE},
                                             .authorities = judge->authorities,
                                             .authority_count = judge->listed->authority_count};
    hats_stamp stamp;
    hats_error error;
    *anchor = (hats_anchor){.verdict = HATS_ANCHOR_INVALID};
    if (!hats_stamp_check(file, &expected, &stamp, &error)) {
        return hats_stage_fail(stage, NULL, &error);
    }
    *anchor = (hats_anchor){verdicts[stamp.verdict], hats_phrase("%s", stamp.why),
                            stamp.proven_time, stamp.authority, stamp.signer_expiry};
    return HATS_OK;
}
