/* The findings that one anchor can give, for a segment or a bundle alike. */
#include "anchor.h"

#include "canon/duration.h"
#include "canon/time.h"

hats_rc anchor_object(hats_stage *stage, hats_finding finding, const char *answer) {
    HATS_TRY(hats_answer(stage, HATS_TRUSTED,
                         finding.severity == HATS_FAILURE ? HATS_NO : HATS_UNKNOWN, answer));
    return hats_report(stage, finding);
}

static const char *evidence_word(hats_stage *stage) {
    return hats_is_trail(stage) ? "segment" : "bundle";
}

static hats_rc report_invalid(hats_stage *stage, const hats_record *record, hats_anchor_sort sort,
                              const char *why) {
    const hats_phrase_text message = hats_phrase("The %s does not vouch for this %s: %s.",
                                                 hats_anchor_noun(sort), evidence_word(stage), why);
    return anchor_object(stage,
                         (hats_finding){.severity = HATS_FAILURE,
                                        .code = "ANCHOR_INVALID",
                                        .record = record,
                                        .field = hats_anchor_field(sort),
                                        .message = message.text},
                         hats_phrase("a %s does not fit it", hats_anchor_noun(sort)).text);
}

static hats_rc check_not_early(hats_stage *stage, const hats_record *record, hats_anchor_sort sort,
                               int64_t time, int64_t end) {
    if (time + HATS_FUTURE_ALLOWANCE_MS >= end) {
        return HATS_OK;
    }
    const hats_phrase_text message = hats_phrase(
        "The %s is dated %s before the %s ends, so a clock is wrong or the %s was made in advance.",
        hats_anchor_noun(sort), hats_duration_format(end - time).text, evidence_word(stage),
        evidence_word(stage));
    return anchor_object(
        stage,
        (hats_finding){
            .severity = HATS_UNDECIDED,
            .code = "ANCHOR_EARLY",
            .record = record,
            .field = hats_anchor_field(sort),
            .expected =
                hats_phrase("%s or later", hats_time_format(end - HATS_FUTURE_ALLOWANCE_MS).text)
                    .text,
            .actual = hats_time_format(time).text,
            .message = message.text},
        "an anchor is older than what it dates");
}

/* Once for each authority, since an old trail would have it on every segment. */
static hats_rc check_not_expired(hats_stage *stage, anchor_stage *self, const hats_record *record,
                                 const hats_anchor *anchor) {
    if (hats_logical_time(stage) < anchor->signer_expiry || self->has_expired[anchor->authority]) {
        return HATS_OK;
    }
    self->has_expired[anchor->authority] = true;
    const hats_time_text expiry = hats_time_format(anchor->signer_expiry);
    const hats_phrase_text message =
        hats_phrase("The certificate with which %s signed this time stamp expired at %s.",
                    self->trust.anchors.authorities[anchor->authority].name, expiry.text);
    return hats_report(stage, (hats_finding){.severity = HATS_WARNING,
                                             .code = "ANCHOR_CERTIFICATE_EXPIRED",
                                             .record = record,
                                             .field = hats_anchor_field(HATS_BY_AUTHORITY),
                                             .actual = expiry.text,
                                             .message = message.text});
}

hats_rc anchor_take(hats_stage *stage, anchor_stage *self, const hats_record *record,
                    hats_anchor_sort sort, const hats_anchor *anchor, int64_t end) {
    if (anchor->verdict == HATS_ANCHOR_INVALID) {
        return report_invalid(stage, record, sort, anchor->why.text);
    }
    if (anchor->verdict == HATS_ANCHOR_NONE) {
        return HATS_OK;
    }
    HATS_TRY(check_not_early(stage, record, sort, anchor->time, end));
    if (sort == HATS_BY_AUTHORITY) {
        HATS_TRY(check_not_expired(stage, self, record, anchor));
    }
    return hats_annotate(stage, record, hats_anchor_field(sort), hats_make_time(anchor->time));
}
