#include "command_flags.h"

static const hats_flag flags[] = {
    HATS_FLAG_SIGNING_KEY(HATS_FLAG_REQUIRED),
    {.name = "tenant",
     .value_name = "TEXT",
     .help = "whose log this is",
     .traits = HATS_FLAG_REQUIRED},
    {.name = "session",
     .value_name = "TEXT",
     .help = "a name for this run or day (default: the bundle's id)"},
    {.name = "attribute",
     .value_name = "NAME=VALUE",
     .help = "more for the signed header",
     .traits = HATS_FLAG_REPEATS},
    {.name = "output",
     .value_name = "BUNDLE",
     .help = "where to write (default: LOG.hats.json)",
     .letter = 'o'},
    {.name = "force", .help = "replace an existing bundle and its seed"},
    {.name = "after",
     .value_name = "BUNDLE",
     .help = "link to the bundle before this one in a series, or to its content hash"},
    {.name = "salted",
     .help = "salt the digests, so that no line can be guessed; writes BUNDLE.seed"},
    {.name = "per-line",
     .help = "a node of 42 KB for each line, with the line's own action and time"},
    {.name = "action-field",
     .value_name = "POINTER",
     .help = "with --per-line: the action's JSON Pointer (default: /action_type)"},
    {.name = "time-field",
     .value_name = "POINTER",
     .help = "with --per-line: the time's JSON Pointer (default: /timestamp)"},
    {.name = "assume-zone",
     .value_name = "OFFSET",
     .help = "with --per-line: the offset of times that have none, such as +02:00 or Z"},
    {.more = hats_sealing_flags},
    {.name = NULL},
};

static const char *const examples[] = {
    "hats seal --signing-key acme.key --tenant acme app.log",
    "hats seal --signing-key acme.key --tenant acme --after monday.log.hats.json tuesday.log",
    "hats seal --signing-key acme.key --tenant acme --per-line decisions.jsonl",
    NULL,
};

const hats_command hats_command_seal = {
    .name = "seal",
    .summary = "Make a log tamper-evident",
    .operands = "LOG",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Writes a signed bundle with a digest of each line of LOG, which stays as it is. LOG is a "
        "file, a gzip or zstd file, or - for standard input, in any line format.\n\n"
        "A last line without LF may be half written, and is left for `hats append`. It counts as "
        "whole if it is a complete JSON object, if it ends a pipe or a compressed file, or "
        " with --final.",
    .flags = flags,
    .examples = examples,
    .module = "seal",
    .symbol = "hats_seal_main",
};
