/* The checks of an intent or a plan, whether it stands alone or lies in an envelope. */
#ifndef HATS_MATRIX_INTENT_CHECKS_H
#define HATS_MATRIX_INTENT_CHECKS_H

#include "common.h"
#include "extensions/matrix/formats/document.h"
#include "extensions/matrix/formats/mtx.h"

/* The file that --skill names. Starts as {0}. */
typedef struct {
    bool is_given;
    hats_mtx mtx;
    hats_arena arena;
} hats_given_skill;

HATS_MUST_USE hats_rc hats_given_skill_read(hats_stage *stage, hats_given_skill *skill);

/* Reports `code` unless `actual` is `expected`. */
hats_rc hats_expect_text(hats_stage *stage, const hats_record *record, const char *code,
                         const char *field, hats_bytes expected, hats_bytes actual,
                         const char *message);

/* The document's `hash` member against `hash`. */
hats_rc hats_check_claimed_hash(hats_stage *stage, const hats_record *record,
                                const hats_matrix_document *document, const uint8_t hash[32]);

/* The seed and the compile metadata. */
hats_rc hats_check_metadata(hats_stage *stage, const hats_record *record,
                            const hats_matrix_document *intent);

hats_rc hats_check_skill(hats_stage *stage, const hats_record *record,
                         const hats_matrix_document *intent, const hats_mtx *skill);

hats_bytes hats_metadata_text(const hats_matrix_document *intent, const char *name);

#define HATS_MODEL_NOT_RUN                                                                 \
    "The model was not run again: the seed and the model's name are checked as they were " \
    "recorded."
#define HATS_SKILL_NOT_GIVEN "No skill file was compared with mtx_digest; give one with --skill."

#endif
