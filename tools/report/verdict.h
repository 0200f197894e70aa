/* What a result comes to, in the words that every report uses. */
#ifndef HATS_REPORT_VERDICT_H
#define HATS_REPORT_VERDICT_H

#include "base/bytes.h"

#include <jansson.h>

typedef enum {
    HATS_TONE_OPEN,
    HATS_TONE_GOOD,
    HATS_TONE_BAD,
} hats_tone;

/* The worst comes first. */
typedef enum {
    HATS_VERDICT_FAULT,
    HATS_VERDICT_CHAIN_BREAK,
    HATS_VERDICT_FAILED,
    HATS_VERDICT_ERROR,
    HATS_VERDICT_NONE, /* an unknown status, or a pass that the rest of the result contradicts */
    HATS_VERDICT_PARTIAL,
    HATS_VERDICT_EMPTY,
    HATS_VERDICT_VERIFIED,
    HATS_VERDICT_COUNT,
} hats_verdict;

typedef struct {
    const char *status;
    hats_tone tone;
    bool is_judgement; /* of evidence; otherwise nothing else in the result was established */
    const char *meaning;
} hats_verdict_words;

extern const hats_verdict_words hats_verdicts[HATS_VERDICT_COUNT];

hats_verdict hats_verdict_of(const json_t *result);

/* What a batch's summary claims, which its results have yet to bear out. */
hats_verdict hats_verdict_claimed(const json_t *summary);

enum {
    HATS_REPORT_QUESTIONS = 3
};

typedef struct {
    const char *question; /* Intact, Complete or Trusted */
    const char *word;
    hats_tone tone;
    const json_t *detail; /* may be NULL */
} hats_report_answer;

hats_report_answer hats_answer_of(const json_t *result, size_t question);

hats_tone hats_tone_of_finding(const json_t *finding);

#endif
