/* What every report says about a result beside its verdict, in the same words. */
#ifndef HATS_REPORT_REMARKS_H
#define HATS_REPORT_REMARKS_H

#include "result/view.h"

typedef struct {
    const char *question; /* Intact, Complete or Trusted */
    const char *word;
    hats_tone tone;
    hats_bytes detail;
} hats_report_answer;

/* "unknown" for a result that is no judgement of evidence. */
hats_report_answer hats_answer_of(const hats_result_view *result, hats_view_question question);

typedef enum {
    HATS_LOG_NOT_COMPARED,
    HATS_LOG_EXCERPT_COMPARED,
    HATS_LOG_COMPARED,
} hats_log_comparison;

hats_log_comparison hats_log_comparison_of(const hats_result_view *result);

/* A sentence for a bundle that was not rejected, but whose whole log was not compared; or NULL. */
const char *hats_log_remark(const hats_result_view *result);

/* The same about many results; their number follows. */
#define HATS_LOGS_REMARK "The log was not compared for "

/* For a report that does not list what each pass left unchecked, where a log was compared. */
#define HATS_LINES_REMARK "Line ends and empty lines of a log are not covered."

/* Says whether the header's attributes are signed. NULL if there are none to show. */
const char *hats_attributes_heading(const hats_result_view *result);

/* A check that a default run lacks: one of the user's rules, or a third party's stage. */
typedef struct {
    bool is_rule;
    hats_bytes name;
    hats_bytes version; /* of a stage */
    const char *outcome;
    hats_tone tone;
} hats_added_check;

typedef void hats_added_check_visitor(void *context, const hats_added_check *check);

/* Visits them in the order in which they ran, and returns their number. `visit` may be NULL. */
size_t hats_added_checks(const hats_result_view *result, hats_added_check_visitor *visit,
                         void *context);

#define HATS_ADDED_CHECKS_HEADING "Rules and third-party stages"

#endif
