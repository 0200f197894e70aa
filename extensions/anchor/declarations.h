/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_ANCHOR_DECLARATIONS_H
#define HATS_ANCHOR_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_anchor_options[] = {
    {"trust", "FILE", "a trust file: signers and their keys, trails, erasers and anchors",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC},
    /* Not HATS_PARAMETER_PUBLIC: a secret given by mistake is a finding, and a journal would keep
       it. */
    {"stamp", "FILE", "a bundle's time stamp, from an authority that the trust file lists",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_ADDS_STAGE},
    {0},
};

static const hats_code hats_anchor_codes[] = {
    {"ANCHOR_INVALID",
     "A checkpoint or a time stamp is malformed, is wrongly signed, or is about other content. "
     "That "
     "is how evidence looks when it was rewritten and its old anchors were kept.",
     "Get the evidence and its anchors again, in case a copy was damaged. A bundle that has grown "
     "needs a new stamp. Otherwise treat the evidence as rewritten."},
    {"ANCHOR_MISSING",
     "The trust file requires anchors, and none of a required sort dates this segment. Or the "
     "--stamp of a bundle does not count. "
     "The key's holder could have rewritten it at any time.",
     "For a trail, copy its .checkpoint and .tsr files too, or wait until the recorder has them. "
     "For a bundle, get a stamp from an authority that the trust file lists."},
    {"ANCHOR_LATE",
     "The first anchor that dates a segment came more than max_delay after the segment opened. "
     "Until then the key's holder could have rewritten it.",
     "Find out why. If you accept the outage, record that with `hats trust excuse`."},
    {"ANCHOR_EARLY",
     "An anchor is dated more than 5 minutes before the end of the evidence that it covers. A "
     "clock is wrong, or the evidence was made in advance.",
     "Compare the clocks of the signer and of the witness or authority. If the anchor's clock was "
     "wrong, remove that anchor's file: a later anchor also dates the segment."},
    {"ANCHOR_CERTIFICATE_EXPIRED",
     "The certificate that signed a time stamp was valid then, and has expired since. Nobody would "
     "now announce that its key had been stolen.",
     "Check that you held the stamp before the certificate expired."},
    {0},
};

static const char *const hats_anchor_readers[] = {"schema", "trail", NULL};

static const hats_declaration hats_anchor_declaration = {
    .id = "anchor",
    .options = hats_anchor_options,
    .codes = hats_anchor_codes,
    .readers = hats_anchor_readers,
};

#endif
