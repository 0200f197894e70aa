/* The statuses: their names, exit codes, order and meanings. */
#ifndef HATS_RESULT_STATUS_H
#define HATS_RESULT_STATUS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HATS_TONE_OPEN,
    HATS_TONE_GOOD,
    HATS_TONE_BAD,
} hats_tone;

/* What a result comes to. The worst comes first. */
typedef enum {
    HATS_VERDICT_FAULT,
    HATS_VERDICT_CHAIN_BREAK,
    HATS_VERDICT_FAILED,
    HATS_VERDICT_ERROR,
    HATS_VERDICT_NONE, /* an unknown status, or a pass that the rest of the result contradicts */
    HATS_VERDICT_PARTIAL,
    HATS_VERDICT_EMPTY, /* only of a summary: a shard to which no input fell */
    HATS_VERDICT_VERIFIED,
    HATS_VERDICT_COUNT,
} hats_verdict;

typedef struct {
    const char *status;
    int32_t exit_code;
    hats_tone tone;
    bool is_judgement; /* of evidence; otherwise nothing else in the result was established */
    const char *meaning;
} hats_verdict_words;

static const hats_verdict_words hats_verdicts[HATS_VERDICT_COUNT] = {
    [HATS_VERDICT_FAULT] = {"ERROR", 4, HATS_TONE_BAD, false, "the verifier was at fault"},
    [HATS_VERDICT_CHAIN_BREAK] = {"CHAIN_BREAK", 1, HATS_TONE_BAD, true,
                                  "the evidence is rejected"},
    [HATS_VERDICT_FAILED] = {"FAILED", 1, HATS_TONE_BAD, true, "the evidence is rejected"},
    [HATS_VERDICT_ERROR] = {"ERROR", 2, HATS_TONE_BAD, false, "the check could not be made"},
    [HATS_VERDICT_NONE] = {"NO VERDICT", 2, HATS_TONE_BAD, false,
                           "the saved result is incomplete or contradicts itself"},
    [HATS_VERDICT_PARTIAL] = {"PARTIAL", 3, HATS_TONE_OPEN, true,
                              "no fault was found, but this is not a pass"},
    [HATS_VERDICT_EMPTY] = {"EMPTY", 0, HATS_TONE_OPEN, false, "there was nothing to check"},
    [HATS_VERDICT_VERIFIED] = {"VERIFIED", 0, HATS_TONE_GOOD, true, "every check that ran held"},
};

/* The verdict on many results whose worst exit code is this. An unknown code is a fault. */
static inline hats_verdict hats_verdict_of_exit_code(int64_t exit_code) {
    hats_verdict verdict = HATS_VERDICT_VERIFIED;
    while (verdict > HATS_VERDICT_FAULT &&
           (hats_verdicts[verdict].exit_code != exit_code || verdict == HATS_VERDICT_NONE)) {
        verdict--;
    }
    return verdict;
}

static inline const char *hats_status_of_exit_code(int64_t exit_code) {
    return hats_verdicts[hats_verdict_of_exit_code(exit_code)].status;
}

/* In the order 4, 1, 2, 3, 0. */
static inline int32_t hats_worse_exit_code(int64_t a, int64_t b) {
    const hats_verdict first = hats_verdict_of_exit_code(a), second = hats_verdict_of_exit_code(b);
    return hats_verdicts[first < second ? first : second].exit_code;
}

static inline bool hats_verdict_is_error(hats_verdict verdict) {
    return verdict == HATS_VERDICT_ERROR || verdict == HATS_VERDICT_FAULT;
}

#endif
