/* What the codes of our stages mean. The rows are in codes/. */
#ifndef HATS_REPORT_EXPLAIN_H
#define HATS_REPORT_EXPLAIN_H

#include "base/bytes.h"

typedef struct {
    const char *code;
    const char *meaning;
    const char *remedy;
} hats_explanation;

extern const hats_explanation hats_explanations[];
extern const size_t hats_explanation_count;

/* In either case of letters. NULL for a code that is not ours. */
const hats_explanation *hats_explanation_of(hats_bytes code);

#endif
