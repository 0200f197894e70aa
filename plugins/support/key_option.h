/* --key, which the signature and trust stages both take. */
#ifndef HATS_SUPPORT_KEY_OPTION_H
#define HATS_SUPPORT_KEY_OPTION_H

#include "bridge.h"
#include "bundle/read.h"

/* `path` is an item of the option's list. */
HATS_MUST_USE static inline hats_rc hats_read_key_option(hats_stage *stage, const hats_value *path,
                                                         hats_public_key *key) {
    hats_value contents;
    hats_error error;
    HATS_TRY(stage->host->read_file(stage, path, HATS_KEY_FILE_MAX, &contents));
    return hats_public_key_parse(hats_value_bytes(&contents), key, &error)
               ? HATS_OK
               : hats_stage_fail(stage, path->as.text, &error);
}

#endif
