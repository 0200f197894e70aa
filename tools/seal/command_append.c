#include "command_flags.h"

static const hats_flag flags[] = {
    HATS_FLAG_SIGNING_KEY(HATS_FLAG_REQUIRED),
    {.name = "previous-key",
     .value_name = "FILE",
     .help = "to change keys: the public key, or the key id, that sealed the bundle so far",
     .traits = HATS_FLAG_INPUT_FILE},
    {.name = "salt-seed",
     .value_name = "FILE",
     .help = "the seed of a salted bundle (default: BUNDLE.seed)",
     .traits = HATS_FLAG_INPUT_FILE},
    {.more = hats_sealing_flags},
    {.name = NULL},
};

static const char *const examples[] = {
    "hats append --signing-key acme.key app.log.hats.json app.log",
    "hats append --signing-key next.key --previous-key acme.pub.json app.log.hats.json app.log",
    NULL,
};

const hats_command hats_command_append = {
    .name = "append",
    .summary = "Seal what a log has gained",
    .operands = "BUNDLE LOG",
    .min_operands = 2,
    .max_operands = 2,
    .description =
        "Takes the whole, grown LOG, adds its new lines to BUNDLE, and seals that again under the "
        "same header. With nothing new, BUNDLE is left alone.\n\n"
        "It signs nothing, and exits 1, unless BUNDLE is intact and sealed by this key or by "
        "--previous-key, and LOG starts with the lines that are sealed. BUNDLE is replaced at "
        "once or not at all, and a second append waits for the first.",
    .flags = flags,
    .examples = examples,
    .module = "seal",
    .symbol = "hats_append_main",
};
