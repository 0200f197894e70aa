/* What a result says about its chain, checked and cut into parts for drawing. */
#ifndef HATS_REPORT_HTML_CHAIN_H
#define HATS_REPORT_HTML_CHAIN_H

#include "base/bytes.h"
#include "result/view.h"

enum {
    HATS_CHAIN_PARTS = 64
};

typedef struct {
    bool is_known;
    int64_t earliest;
    int64_t latest;
} hats_time_span;

typedef struct {
    uint64_t first;
    uint64_t end;
    /* The worst of its nodes. Without a timeline, good means only that no finding names one. */
    hats_tone tone;
    hats_time_span times;
} hats_html_chain_part;

typedef enum {
    HATS_MARK_NONE,
    HATS_MARK_UNDECIDED,
    HATS_MARK_FAILURE, /* of a node that may itself be sound: its log or a rule, say */
    HATS_MARK_BREAK,
    HATS_MARK_SEAL,
} hats_mark;

typedef struct {
    uint64_t nodes; /* below 2^40, so that a position can be scaled */
    uint64_t step;
    hats_html_chain_part parts[HATS_CHAIN_PARTS];
    size_t part_count;
    bool is_broken;
    bool has_timeline;
    uint64_t failed; /* nodes, by the timeline */
    uint64_t undecided;
    hats_time_span times; /* within the years 1 to 9999 */
    bool runs_backwards;
    bool lacks_times;

    const char *seal_words; /* NULL for evidence that has no such thing */
    hats_tone seal_tone;

    hats_mark mark; /* the one place that the picture points at */
    uint64_t marked_node;
    hats_time_span marked_times; /* the node's own, or else its part's */
} hats_html_chain;

/* False if the result describes no chain of nodes. */
bool hats_html_chain_read(const hats_result_view *result, hats_html_chain *chain);

#endif
