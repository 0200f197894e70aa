#include "report/cause.h"

#include "report/access.h"

#include <inttypes.h>

enum {
    SAME_NODE = 0,
    NODE_BEFORE = 1,
    ANYWHERE = -1,
    LOOK_BACK = 32
};

/* `times` of the cause must stand there; three wrong signatures mean that the signed hash changed.
 */
static const struct {
    const char *effect;
    const char *cause;
    int32_t where;
    uint32_t times;
} consequences[] = {
    {"PREDECESSOR_MISMATCH", "NODE_HASH_MISMATCH", NODE_BEFORE, 1},
    {"PREDECESSOR_MISMATCH", "SCHEMA_INVALID", NODE_BEFORE, 1},
    {"PREDECESSOR_MISMATCH", "SIGNATURE_INVALID", NODE_BEFORE, 3},
    {"PREDECESSOR_MISMATCH", "NODE_INDEX_MISMATCH", NODE_BEFORE, 1},
    {"PREDECESSOR_MISMATCH", "NODE_INDEX_MISMATCH", SAME_NODE, 1},
    {"NODE_INDEX_MISMATCH", "NODE_INDEX_MISMATCH", NODE_BEFORE, 1},
    {"NODE_HASH_MISMATCH", "NODE_INDEX_MISMATCH", SAME_NODE, 1},
    {"TIMESTAMP_REGRESSION", "NODE_INDEX_MISMATCH", SAME_NODE, 1},
    {"TIMESTAMP_REGRESSION", "NODE_HASH_MISMATCH", SAME_NODE, 1},
    {"TIMESTAMP_REGRESSION", "NODE_HASH_MISMATCH", NODE_BEFORE, 1},
    {"TIMESTAMP_IN_FUTURE", "NODE_HASH_MISMATCH", SAME_NODE, 1},
    {"SEAL_INVALID", "NODE_INDEX_MISMATCH", ANYWHERE, 1},
    {"SEAL_INVALID", "PREDECESSOR_MISMATCH", ANYWHERE, 1},
    {"SEAL_INVALID", "SCHEMA_INVALID", ANYWHERE, 1},
};

static uint32_t times_before(const json_t *failures, size_t index, const char *code,
                             int32_t where) {
    const int64_t node = hats_member_number(json_array_get(failures, index), "node_id");
    uint32_t times = 0;
    for (size_t back = 1; back <= index && (where == ANYWHERE || back <= LOOK_BACK); back++) {
        const json_t *earlier = json_array_get(failures, index - back);
        times += hats_member_is(earlier, "error_code", code) &&
                 (where == ANYWHERE ||
                  (node >= where && hats_member_number(earlier, "node_id") == node - where));
    }
    return times;
}

bool hats_finding_follows(const json_t *failures, size_t index) {
    const json_t *finding = json_array_get(failures, index);
    for (size_t i = 0; i < HATS_COUNT(consequences); i++) {
        if (hats_member_is(finding, "error_code", consequences[i].effect) &&
            times_before(failures, index, consequences[i].cause, consequences[i].where) >=
                consequences[i].times) {
            return true;
        }
    }
    /* A renumbered node has a wrong link and so a wrong hash, unless the link is wrong for the sake
     * of the node before. */
    return index > 0 && hats_member_is(finding, "error_code", "NODE_HASH_MISMATCH") &&
           times_before(failures, index, "PREDECESSOR_MISMATCH", SAME_NODE) > 0 &&
           hats_member_is(json_array_get(failures, index - 1), "error_code",
                          "PREDECESSOR_MISMATCH") &&
           !hats_finding_follows(failures, index - 1);
}

size_t hats_first_cause(const json_t *failures) {
    for (size_t i = 0; i < json_array_size(failures); i++) {
        if (hats_member_is(json_array_get(failures, i), "severity", "failure")) {
            return i;
        }
    }
    return 0;
}

void hats_finding_place(hats_buffer *out, const json_t *finding) {
    const char *kind = hats_member_text(finding, "record_kind");
    const char *label = hats_member_text(finding, "record_label");
    const int64_t id = hats_member_number(finding, "node_id");
    if (id >= 0) {
        hats_buffer_printf(out, "%s %" PRId64, kind[0] != '\0' ? kind : "node", id);
    } else if (kind[0] != '\0') {
        hats_buffer_printf(out, "the %s", kind);
    }
    if (label[0] != '\0') {
        hats_buffer_printf(out, " (%s)", label);
    }
}
