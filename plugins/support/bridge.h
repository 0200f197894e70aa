/* Joins the libraries under lib/ to the plugin ABI, for the stages that we ship. */
#ifndef HATS_SUPPORT_BRIDGE_H
#define HATS_SUPPORT_BRIDGE_H

#include "base/cpu.h"
#include "base/source.h"

#include <hats/stage.h>

/* Ends the run with a library's error. `file` is as for hats_host.refuse. If the error only passes
 * on a failure of the host, the host's own message stands. */
hats_rc hats_stage_fail(hats_stage *stage, const char *file, const hats_error *error);

/* Passes a host's failure up through a library: true for HATS_OK, and otherwise fills `error`. */
HATS_MUST_USE bool hats_host_did(hats_rc rc, hats_error *error);

static inline hats_rc hats_stage_out_of_memory(hats_stage *stage) {
    return hats_give_up(stage, "out of memory");
}

/* A zeroed instance of `size` bytes, for open(). */
HATS_MUST_USE hats_rc hats_stage_allocate(hats_stage *stage, size_t size, void **instance);

hats_cpu hats_stage_cpu(hats_stage *stage);

/* Whether the nodes are a trail's segments. The stage must declare the field "origin". */
static inline bool hats_is_trail(hats_stage *stage) {
    return hats_is_present(hats_header(stage, "origin"));
}

/* What messages call a node, on the same terms. */
static inline const char *hats_node_word(hats_stage *stage) {
    return hats_is_trail(stage) ? "segment" : "node";
}

typedef struct {
    hats_stage *stage;
    hats_stream *stream;
} hats_stage_stream;

/* `stream` must outlive the source. */
hats_source hats_source_of_stream(hats_stage_stream *stream);

/* The contents of text or bytes, and nothing for any other type. */
static inline hats_bytes hats_value_bytes(const hats_value *value) {
    const bool has_bytes = value->type == HATS_TEXT || value->type == HATS_BYTES;
    return has_bytes ? (hats_bytes){value->as.bytes, value->size} : (hats_bytes){NULL, 0};
}

static inline hats_value hats_make_count(uint64_t count) {
    return hats_make_integer((int64_t)count);
}

static inline const char *hats_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* Formatted text, cut to fit, for use within one expression: hats_phrase("%d", n).text */
typedef struct {
    char text[HATS_ERROR_SIZE];
} hats_phrase_text;

HATS_PRINTF(1, 2) hats_phrase_text hats_phrase(const char *format, ...);

#endif
