#include "cli/command.h"

static const hats_flag flags[] = {
    {.name = "since",
     .value_name = "TIME",
     .help = "from this time or date on",
     .traits = HATS_FLAG_FOR_STAGES},
    {.name = "until",
     .value_name = "TIME",
     .help = "up to this time or date, which is not included",
     .traits = HATS_FLAG_FOR_STAGES},
    {.name = "source",
     .value_name = "PATTERN",
     .help = "only sources whose whole name matches; * stands for anything (may be repeated)",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_REPEATS},
    {.name = "format",
     .value_name = "text|jsonl",
     .help = "the lines themselves, or a JSON object for each with its time and source"},
    {.name = "key",
     .value_name = "FILE",
     .help = "trust this public key (may be repeated)",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_REPEATS | HATS_FLAG_INPUT_FILE},
    {.name = "signer",
     .value_name = "KEY_ID",
     .help = "trust the key with this id (may be repeated)",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_REPEATS},
    {.name = "trust",
     .value_name = "FILE",
     .help = "a trust file",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_INPUT_FILE},
    {.name = "max-gap",
     .value_name = "DURATION",
     .help = "the longest that the recorder may be down (default: 5m, if there is a period)",
     .traits = HATS_FLAG_FOR_STAGES},
    {.name = "checkpoint",
     .value_name = "FILE",
     .help = "a checkpoint, got elsewhere, that the trail must agree with (may be repeated)",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_INPUT_FILE | HATS_FLAG_REPEATS},
    {.name = "payloads",
     .value_name = "LOG",
     .help = "the log of a bundle, if the two do not lie side by side",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_INPUT_FILE},
    {.name = "salt-seed",
     .value_name = "FILE",
     .help = "the seed of a salted bundle, if it does not lie beside the bundle",
     .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_INPUT_FILE},
    {.name = "at", .value_name = "TIME", .help = "the logical timestamp (default: now)"},
    {.name = "jobs",
     .value_name = "N",
     .letter = 'j',
     .help = "threads (default: the cores that the process may use)"},
    {0},
};

const hats_command hats_command_show = {
    .name = "show",
    .summary = "Print the lines of a trail, once they are verified",
    .operands = "TRAIL",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Verifies the trail as `hats verify` does, and then prints the lines in scope. It prints "
        "nothing from a segment that fails. Findings go to standard error, and the exit code is "
        "the verdict's: 0 VERIFIED; 1 FAILED or CHAIN_BREAK; 2 ERROR; 3 PARTIAL.\n\n"
        "TRAIL may also be an export, or a directory of trails. Several trails are shown one after "
        "another, and give the worst exit code. It may also be a sealed log, of which nothing is "
        "printed if it fails.\n\n"
        "Into a pipe or a file, text is the exact bytes that were recorded. On a terminal, control "
        "characters are escaped.",
    .flags = flags,
    .examples =
        (const char *const[]){
            "hats show --key web1.pub.json --source '*/access.log' trail",
            "hats show --trust trust.yaml --since 2026-05-15 --until 2026-05-16 --format jsonl "
            "trail",
            NULL,
        },
    .module = "show",
    .symbol = "hats_show_main",
};
