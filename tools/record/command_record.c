#include "tools/seal/command_signing_key.h"

#include <stddef.h>

static const hats_flag flags[] = {
    {.name = "once", .help = "record what is new, seal it, and exit"},
    {.name = "segment",
     .value_name = "DURATION",
     .help = "how often to seal a segment, such as 10s or 15m (default: 1h)"},
    {.name = "signing-key",
     .value_name = "FILE",
     .help = "sign with this key (default: the trail's own)",
     .traits = HATS_FLAG_INPUT_FILE},
    HATS_FLAG_PASSPHRASE_FILE,
    {.name = NULL},
};

static const char *const examples[] = {
    "hats record trail '/var/log/nginx/*.log' '/home/*/.claude/projects/**/*.jsonl'",
    "hats record --once trail app.log",
    "journalctl -f -o json | hats record trail -",
    NULL,
};

const hats_command hats_command_record = {
    .name = "record",
    .summary = "Follow log files, and record their lines in a trail",
    .operands = "DIR [PATTERN...]",
    .min_operands = 1,
    .max_operands = HATS_ANY_NUMBER,
    .description =
        "Records the files that match a PATTERN in the trail DIR, which `hats trail init` makes. "
        "Quote each PATTERN, so that files which appear later are found too. It may have *, ? and "
        "[...] as in a shell, and ** for any number of directories.\n\n"
        "A file is recorded under its absolute path, and is followed through renames, truncation "
        "and compression, also if those happen while the recorder is stopped.\n\n"
        "The PATTERN - is standard input. If it is the only one, the recorder seals and exits when "
        "the input ends.\n\n"
        "SIGUSR1 seals a segment now. SIGTERM and SIGINT seal it and exit. SIGHUP looks for new "
        "files.\n\n"
        "It exits with 0 when it has sealed what it read, with 1 if --once could not read some "
        "file, and with 2 if it could not record.",
    .flags = flags,
    .examples = examples,
    .module = "record",
    .symbol = "hats_record_main",
};
