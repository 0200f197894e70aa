/* Verifies a signed report, be it the input or given with --report. */
#ifndef HATS_H33_STATEMENT_H
#define HATS_H33_STATEMENT_H

#include "document.h"

/* Runs the checks of a signed report, and leaves out those after a failure of the first five.
 * `bundle_digest` is the SHA3-256 of the bundle to compare with, or NULL. `is_input` says whether
 * the report's lines are the input's, and so belong in findings.
 *
 * `*payload` is what was signed, with its UUIDs as text, if the signature holds, and is otherwise
 * absent. It lives in `arena`. */
HATS_MUST_USE hats_rc hats_h33_check_report(const hats_value *report, bool is_input,
                                            const uint8_t *bundle_digest, hats_arena *arena,
                                            h33_check checks[H33_MAX_CHECKS], hats_value *payload);

#endif
