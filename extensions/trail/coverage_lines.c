/* The lines that a trail lacks though it covers their time. */
#include "coverage.h"

#include "base/escape.h"
#include "canon/time.h"

#include <inttypes.h>

hats_rc coverage_fall_short(hats_stage *stage, hats_finding finding,
                            const hats_trust_excuse *excuse, const char *answer) {
    if (excuse == NULL) {
        finding.severity = HATS_UNDECIDED;
        HATS_TRY(hats_answer(stage, HATS_COMPLETE, HATS_UNKNOWN, answer));
        return hats_report(stage, finding);
    }
    const hats_phrase_text message =
        hats_phrase("%s The trust file excuses it: %s", finding.message, excuse->reason);
    finding.severity = HATS_WARNING;
    finding.field = finding.code;
    finding.code = "EXCUSED";
    finding.message = message.text;
    return hats_report(stage, finding);
}

static uint64_t count_of(const hats_value *map, const char *name) {
    return (uint64_t)hats_get(map, name)->as.integer;
}

static hats_excerpt_text excerpt_of(const hats_value *map, const char *name) {
    return hats_excerpt(hats_value_bytes(hats_get(map, name)));
}

static hats_time_text time_of(const hats_value *map) {
    return hats_time_format(hats_get(map, "time")->as.integer);
}

/* A recorder learns what it missed only once it is running again. */
static hats_rc check_lost(hats_stage *stage, const hats_record *segment,
                          const hats_trust_trail *entry, bool follows_gap) {
    const hats_value *lost = hats_field(stage, segment, follows_gap ? "lost" : "lost_in_scope");
    if (!hats_is_present(lost)) {
        return HATS_OK;
    }
    const uint64_t count = count_of(lost, "count");
    const hats_excerpt_text source = excerpt_of(lost, "source");
    const hats_phrase_text more = count > 1
                                      ? hats_phrase(", the first of %" PRIu64 " such losses", count)
                                      : hats_phrase("%s", "");
    return coverage_fall_short(
        stage,
        (hats_finding){.code = "LINES_LOST",
                       .record = segment,
                       .actual = hats_phrase("%" PRIu64 " loss%s, the first in %s", count,
                                             count == 1 ? "" : "es", source.text)
                                     .text,
                       .message = hats_phrase("At %s the recorder noted that it had missed some of "
                                              "%s%s.",
                                              time_of(lost).text, source.text, more.text)
                                      .text},
        hats_trust_overlapping_excuse(entry, hats_field(stage, segment, "opened")->as.integer,
                                      hats_field(stage, segment, "timestamp")->as.integer),
        hats_phrase("the recorder missed some of %s", source.text).text);
}

static hats_rc check_withheld(hats_stage *stage, const hats_record *segment) {
    const hats_value *withheld = hats_field(stage, segment, "withheld");
    if (!hats_is_present(withheld)) {
        return HATS_OK;
    }
    const uint64_t count = count_of(withheld, "count");
    return coverage_fall_short(
        stage,
        (hats_finding){.code = "LINES_WITHHELD",
                       .record = segment,
                       .actual = hats_phrase("%" PRIu64 " withheld", count).text,
                       .message =
                           hats_phrase("This copy withholds %" PRIu64 " line%s that no "
                                       "erasure covers, the first in %s at %s.",
                                       count, hats_plural(count),
                                       excerpt_of(withheld, "source").text, time_of(withheld).text)
                               .text},
        NULL, "some lines are withheld");
}

hats_rc coverage_check_lines(hats_stage *stage, const hats_record *segment,
                             const hats_trust_trail *entry, bool follows_gap) {
    HATS_TRY(check_lost(stage, segment, entry, follows_gap));
    HATS_TRY(check_withheld(stage, segment));
    const uint64_t fragments = (uint64_t)hats_field(stage, segment, "fragments")->as.integer;
    if (fragments == 0) {
        return HATS_OK;
    }
    return hats_report(
        stage, (hats_finding){.severity = HATS_WARNING,
                              .code = "LINE_FRAGMENT",
                              .record = segment,
                              .actual = hats_phrase("%" PRIu64, fragments).text,
                              .message = hats_phrase("Of %" PRIu64 " line%s only the end is here. "
                                                     "The start is withheld, or in a segment that "
                                                     "was not checked.",
                                                     fragments, hats_plural(fragments))
                                             .text});
}

hats_rc coverage_check_erasures(hats_stage *stage, const hats_value *trail) {
    const hats_value *erasures = hats_get(trail, "erasures");
    for (size_t i = 0; i < erasures->size; i++) {
        const hats_value *erasure = &erasures->as.items[i];
        const hats_value *ignored = hats_get(erasure, "ignored");
        const hats_excerpt_text file = excerpt_of(erasure, "file");
        const uint64_t count = count_of(erasure, "entries");
        const hats_phrase_text message =
            hats_is_present(ignored)
                ? hats_phrase("%s permits nothing: %s.", file.text, ignored->as.text)
                : hats_phrase("%s erased %" PRIu64 " %s at %s: %s",
                              hats_get(erasure, "eraser")->as.text, count,
                              count == 1 ? "entry" : "entries", time_of(erasure).text,
                              hats_get(erasure, "reason")->as.text);
        HATS_TRY(hats_report(
            stage,
            (hats_finding){.severity = HATS_WARNING,
                           .code = hats_is_present(ignored) ? "ERASURE_IGNORED" : "LINES_ERASED",
                           .field = file.text,
                           .actual = hats_is_present(ignored) ? ignored->as.text
                                                              : hats_phrase("%" PRIu64, count).text,
                           .message = message.text}));
    }
    return HATS_OK;
}

hats_rc coverage_check_patterns(hats_stage *stage, const hats_value *trail) {
    const hats_value *patterns = hats_get(trail, "patterns");
    for (size_t i = 0; i < patterns->size; i++) {
        if (hats_is_true(hats_get(&patterns->as.items[i], "is_seen"))) {
            continue;
        }
        const hats_excerpt_text pattern = excerpt_of(&patterns->as.items[i], "pattern");
        HATS_TRY(coverage_fall_short(
            stage,
            (hats_finding){
                .code = "SOURCE_UNSEEN",
                .field = "source",
                .expected = pattern.text,
                .message =
                    hats_phrase("No source in these segments matches %s. The pattern must match "
                                "the whole path, and the recorder must have followed the file.",
                                pattern.text)
                        .text},
            NULL, hats_phrase("no source matches %s", pattern.text).text));
    }
    return HATS_OK;
}
