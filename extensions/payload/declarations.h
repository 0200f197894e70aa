/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PAYLOAD_DECLARATIONS_H
#define HATS_PAYLOAD_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_payload_options[] = {
    {"payloads", "LOG", "the log to compare with the bundle line by line, or a directory of logs",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_LOG},
    {"salt-seed", "BUNDLE.seed",
     "the seed of a salted bundle, if it does not lie beside the bundle",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT | HATS_PARAMETER_BESIDE},
    {"excerpt", "FILE", "lines of the log, as written by hats disclose",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PER_INPUT},
    {0},
};

static const hats_code hats_payload_codes[] = {
    {"PAYLOAD_MISMATCH",
     "A line of the log or of the excerpt is not what was sealed: it was changed, inserted, moved "
     "or removed, or the file belongs to another bundle.",
     "Look at the lines that the finding names, and ask the producer for the log as it was "
     "sealed."},
    {"PAYLOAD_MISDESCRIBED",
     "A node states another action or time than its own line of the log gives.",
     "Go by the line, not by the node, and ask the signer why the two differ."},
    {"LINES_MISMATCH",
     "The digests that a span lists do not give its signed payload_hash, so they were edited.",
     "Get an unedited copy of the bundle. Until then no line of that span is proved."},
    {"LINES_MISSING",
     "A node has the action LOG_SPAN but lists no digests. If they were taken out, the count of "
     "sealed lines and the position of every later line are wrong.",
     "Get a copy of the bundle that has them, or compare the whole log with --payloads."},
    {"LINES_UNSEALED",
     "The log goes on after the last sealed line, and nothing vouches for the later lines.",
     "Have the producer run `hats append`, or rely only on the lines before the one named."},
    {"LOG_ATTRIBUTE_UNKNOWN",
     "The bundle has a log.* attribute, or a value for one, that this release does not understand.",
     "Verify with a later release of hats, or ask the producer what the attribute means."},
    {"SEED_MISSING",
     "The bundle's digests are salted, and the log cannot be compared without the seed.",
     "Give the seed with --salt-seed FILE, or ask the producer for an excerpt."},
    {"SEED_MISMATCH", "The seed file belongs to another bundle, so the log was not compared.",
     "Give the seed that was written beside this bundle."},
    {0},
};

static const hats_declaration hats_payload_declaration = {
    .id = "payload",
    .options = hats_payload_options,
    .codes = hats_payload_codes,
};

#endif
