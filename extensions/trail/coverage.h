/* What the two files of the extension `coverage` share. */
#ifndef HATS_TRAIL_COVERAGE_H
#define HATS_TRAIL_COVERAGE_H

#include "plugins/support/bridge.h"
#include "trust/trust.h"

/* Reports a finding that leaves the run PARTIAL, and answers "Complete" with `answer`. With an
 * excuse, which may be NULL, it reports the warning EXCUSED instead. */
HATS_MUST_USE hats_rc coverage_fall_short(hats_stage *stage, hats_finding finding,
                                          const hats_trust_excuse *excuse, const char *answer);

/* Lines of a segment that are lost, withheld or fragments. `entry` may be NULL. */
HATS_MUST_USE hats_rc coverage_check_lines(hats_stage *stage, const hats_record *segment,
                                           const hats_trust_trail *entry, bool follows_gap);

/* The erasures and the patterns in the reader's fact `trail`. */
HATS_MUST_USE hats_rc coverage_check_erasures(hats_stage *stage, const hats_value *trail);
HATS_MUST_USE hats_rc coverage_check_patterns(hats_stage *stage, const hats_value *trail);

#endif
