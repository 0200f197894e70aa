#include "sound_segments.h"

enum {
    KEPT_OF_A_CODE = 1000 /* see hats_result_finding */
};

/* A failure of no one segment is of them all. So is a rewritten history, since the change may lie
 * anywhere before the segment in which it shows. */
static bool is_of_whole_run(const hats_finding *finding) {
    return finding->record == NULL || strcmp(finding->code, "HISTORY_REWRITTEN") == 0;
}

void hats_sound_segments_start(hats_sound_segments *sound, const hats_result *result) {
    *sound = (hats_sound_segments){.result = result, .first_unknown = UINT64_MAX};
    const hats_finding *finding = NULL;
    size_t failures = 0;
    for (size_t i = 0; (finding = hats_result_finding(result, i, NULL)) != NULL; i++) {
        if (finding->severity != HATS_FAILURE) {
            continue;
        }
        if (is_of_whole_run(finding)) {
            sound->first_unknown = 0;
            return;
        }
        if (++failures == KEPT_OF_A_CODE) {
            sound->first_unknown = finding->record->id;
        }
    }
}

static bool is_bad_key(const hats_sound_segments *sound, const uint8_t *key_id) {
    for (size_t at = 0; at < sound->bad_keys.size; at += HATS_HASH_SIZE) {
        if (memcmp(sound->bad_keys.data + at, key_id, HATS_HASH_SIZE) == 0) {
            return true;
        }
    }
    return sound->bad_keys.failed;
}

/* A key that is not trusted is reported only where it is first used. */
bool hats_segment_is_sound(hats_sound_segments *sound, uint64_t number,
                           const hats_segment_head *head) {
    if (number >= sound->first_unknown) {
        return false;
    }
    bool has_failed = head == NULL || is_bad_key(sound, head->statement.key_id);
    const hats_finding *finding = NULL;
    while ((finding = hats_result_finding(sound->result, sound->next_finding, NULL)) != NULL &&
           finding->record != NULL && finding->record->id <= number) {
        sound->next_finding++;
        if (finding->severity != HATS_FAILURE) {
            continue;
        }
        has_failed = true;
        if (head != NULL && finding->field != NULL && strcmp(finding->field, "key_id") == 0) {
            hats_buffer_append(&sound->bad_keys, head->statement.key_id, HATS_HASH_SIZE);
        }
    }
    return !has_failed;
}

void hats_sound_segments_free(hats_sound_segments *sound) {
    hats_buffer_free(&sound->bad_keys);
}
