/* What is known of an earlier state of a bundle. */
#ifndef HATS_HISTORY_EARLIER_H
#define HATS_HISTORY_EARLIER_H

#include "base/source.h"
#include "bundle/bundle.h"
#include "log/spool.h"

typedef struct {
    uint64_t node_count; /* 0 if no earlier state was given */
    uint8_t content_hash[HATS_HASH_SIZE];

    bool is_unsealed; /* it is known that nothing signs its header; it then has details */

    /* The rest only helps to say what was rewritten. */
    bool has_details;
    uint8_t bundle_id[HATS_UUID_SIZE];
    uint8_t head_hash[HATS_HASH_SIZE];
    hats_spool node_hashes; /* empty unless it is a bundle */
} history_earlier;

/* NODES:CONTENT_HASH */
HATS_MUST_USE bool history_earlier_parse(const char *text, history_earlier *earlier,
                                         hats_error *error);

/* A bundle that is intact in itself, or the JSON result of a run that found its bundle so; either
 * may be packed. Errors
 * have no file name. Free `node_hashes` afterwards, whatever this returns. */
HATS_MUST_USE bool history_earlier_read(hats_source source, hats_cpu cpu, history_earlier *earlier,
                                        hats_error *error);

#endif
