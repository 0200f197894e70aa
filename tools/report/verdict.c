#include "verdict.h"

#include "json/access.h"

enum {
    EXIT_OF_FAULT = 4
};

const hats_verdict_words hats_verdicts[HATS_VERDICT_COUNT] = {
    [HATS_VERDICT_FAULT] = {"ERROR", HATS_TONE_BAD, false, "the verifier was at fault"},
    [HATS_VERDICT_CHAIN_BREAK] = {"CHAIN_BREAK", HATS_TONE_BAD, true, "the evidence is rejected"},
    [HATS_VERDICT_FAILED] = {"FAILED", HATS_TONE_BAD, true, "the evidence is rejected"},
    [HATS_VERDICT_ERROR] = {"ERROR", HATS_TONE_BAD, false, "the check could not be made"},
    [HATS_VERDICT_NONE] = {"NO VERDICT", HATS_TONE_BAD, false,
                           "the saved result is incomplete or contradicts itself"},
    [HATS_VERDICT_PARTIAL] = {"PARTIAL", HATS_TONE_OPEN, true,
                              "no fault was found, but this is not a pass"},
    [HATS_VERDICT_EMPTY] = {"EMPTY", HATS_TONE_OPEN, false, "there was nothing to check"},
    [HATS_VERDICT_VERIFIED] = {"VERIFIED", HATS_TONE_GOOD, true, "every check that ran held"},
};

hats_verdict hats_verdict_claimed(const json_t *summary) {
    const int64_t exit_code = hats_member_number(summary, "exit_code");
    for (hats_verdict verdict = 0; verdict < HATS_VERDICT_COUNT; verdict++) {
        if (hats_member_is(summary, "status", hats_verdicts[verdict].status) &&
            (verdict != HATS_VERDICT_FAULT || exit_code == EXIT_OF_FAULT) &&
            (verdict != HATS_VERDICT_VERIFIED || exit_code == 0)) {
            return verdict;
        }
    }
    return HATS_VERDICT_NONE;
}

hats_verdict hats_verdict_of(const json_t *result) {
    const hats_verdict claimed = hats_verdict_claimed(result);
    const json_t *failures = json_object_get(result, "failures");
    const bool is_clean = json_is_array(failures) && json_array_size(failures) == 0 &&
                          !json_is_string(json_object_get(result, "error"));
    return claimed == HATS_VERDICT_EMPTY || (claimed == HATS_VERDICT_VERIFIED && !is_clean)
               ? HATS_VERDICT_NONE
               : claimed;
}

hats_report_answer hats_answer_of(const json_t *result, size_t question) {
    static const char *const questions[HATS_REPORT_QUESTIONS][2] = {
        {"intact", "Intact"}, {"complete", "Complete"}, {"trusted", "Trusted"}};
    static const char *const words[] = {
        [HATS_TONE_OPEN] = "unknown", [HATS_TONE_GOOD] = "yes", [HATS_TONE_BAD] = "NO"};
    const json_t *given =
        json_object_get(json_object_get(result, "answers"), questions[question][0]);
    const hats_tone tone = hats_member_is(given, "answer", "yes")  ? HATS_TONE_GOOD
                           : hats_member_is(given, "answer", "no") ? HATS_TONE_BAD
                                                                   : HATS_TONE_OPEN;
    return (hats_report_answer){questions[question][1], words[tone], tone,
                                json_object_get(given, "detail")};
}

hats_tone hats_tone_of_finding(const json_t *finding) {
    return hats_member_is(finding, "severity", "failure") ? HATS_TONE_BAD : HATS_TONE_OPEN;
}
