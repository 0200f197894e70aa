/* The option --trust, which several stages read. Link hats_trust. */
#ifndef HATS_SUPPORT_TRUST_OPTION_H
#define HATS_SUPPORT_TRUST_OPTION_H

#include "plugins/support/bridge.h"
#include "trust/trust.h"

/* Without the option, `*trust` lists nothing. */
HATS_MUST_USE static inline hats_rc hats_read_trust_option(hats_stage *stage, hats_arena *arena,
                                                           hats_trust *trust) {
    const hats_value *path = hats_option(stage, "trust");
    *trust = (hats_trust){.anchors.max_delay = HATS_TRUST_DEFAULT_MAX_DELAY_MS};
    if (!hats_is_present(path)) {
        return HATS_OK;
    }
    hats_value contents;
    hats_error error;
    HATS_TRY(stage->host->read_file(stage, path, HATS_YAML_MAX_SIZE, &contents));
    return hats_trust_parse(hats_value_bytes(&contents), arena, trust, &error)
               ? HATS_OK
               : hats_stage_fail(stage, path->as.text, &error);
}

#endif
