#include "cli/command.h"

static const hats_command verify = {
    .name = "verify",
    .summary = "Check a receipt offline against the journal's public key",
    .operands = "RECEIPT",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Checks what `hats journal prove` wrote, and prints the claim. Exit 0 means that the claim "
        "is proved, whatever the verdict in it; 1 that it is not; 2 that a file is unreadable.",
    .flags =
        (const hats_flag[]){
            {.name = "key",
             .value_name = "FILE",
             .help = "the journal's public key, in PEM or as a verifier key",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "format", .value_name = "text|json", .help = "how to print the result"},
            {0},
        },
    .examples =
        (const char *const[]){"hats receipt verify --key journal.pub.pem receipt.json", NULL},
    .module = "journal",
    .symbol = "hats_receipt_verify_main",
};

const hats_command hats_command_receipt = {
    .name = "receipt",
    .summary = "Check a receipt from somebody's journal",
    .subcommands = (const hats_command *const[]){&verify, NULL},
};
