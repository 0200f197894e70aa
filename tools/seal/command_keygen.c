#include "cli/command.h"

#include <stddef.h>

static const hats_flag flags[] = {
    {.name = "passphrase-file",
     .value_name = "FILE",
     .help = "encrypt the key with the first line of FILE, and do not ask"},
    {.name = "force", .help = "replace an existing key, which is then lost for good"},
    {.name = NULL},
};

static const char *const examples[] = {
    "hats keygen acme",
    "hats keygen --passphrase-file passphrase.txt acme",
    NULL,
};

const hats_command hats_command_keygen = {
    .name = "keygen",
    .summary = "Make a signing key",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Writes the secret key NAME.key, with mode 0600, and the public key NAME.pub.json, which "
        "is what an auditor needs. A key has three parts: ML-DSA-65, Falcon-512 and "
        "SLH-DSA-SHA2-128f.\n\n"
        "On a terminal it asks for a passphrase, and an empty one leaves the key unencrypted. "
        "Without a terminal it does not ask.",
    .flags = flags,
    .examples = examples,
    .module = "seal",
    .symbol = "hats_keygen_main",
};
