#include "cli/command.h"

#include <stddef.h>

static const hats_flag key_flags[] = {
    {.name = "signing-key",
     .value_name = "FILE",
     .help = "sign with this key from `hats keygen`, which stays where it is (default: make one)",
     .traits = HATS_FLAG_INPUT_FILE},
    {.name = "passphrase-file",
     .value_name = "FILE",
     .help = "its first line unlocks the given key, or encrypts the new one",
     .traits = HATS_FLAG_INPUT_FILE},
    {0},
};

static const hats_command init_command = {
    .name = "init",
    .summary = "Make a new trail",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "DIR must be new or empty. Run this as the user who will run `hats record`.\n\n"
        "Without --signing-key it makes a key, keeps the secret half in DIR/.recorder, and writes "
        "the public half to NAME.pub.json in the current directory. Give that file to auditors.",
    .flags =
        (const hats_flag[]){
            {.name = "name",
             .value_name = "NAME",
             .help = "what people call the trail, such as the host's name",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "tenant", .value_name = "TEXT", .help = "whose logs they are (default: NAME)"},
            {.more = key_flags},
            {.name = "origin",
             .value_name = "ORIGIN",
             .help = "its name for witnesses (default: hats/NAME/TRAIL_ID), in which "
                     "{log-key-hash} stands for the SHA-256 of the log key"},
            {.name = "log-key",
             .value_name = "FILE",
             .help = "sign checkpoints with a copy of this Ed25519 key in PEM (default: make one)",
             .traits = HATS_FLAG_INPUT_FILE},
            {.name = "replaces",
             .value_name = "OLD",
             .help = "the directory or origin of the trail that this one takes over from"},
            {0},
        },
    .examples = (const char *const[]){"hats trail init trail --name web1", NULL},
    .module = "trail",
    .symbol = "hats_trail_init_main",
};

static const hats_command info_command = {
    .name = "info",
    .summary = "Show a trail's names, and how its recorder is doing",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description = "It exits with 1 if there is an alarm, so that monitoring can call it. It does "
                   "not disturb the recorder.",
    .flags =
        (const hats_flag[]){
            {.name = "format", .value_name = "text|json", .help = "how to print (default text)"},
            {.name = "expect-running", .help = "count it as an alarm if no recorder is running"},
            {0},
        },
    .examples = (const char *const[]){"hats trail info trail", NULL},
    .module = "trail",
    .symbol = "hats_trail_info_main",
};

static const hats_command key_command = {
    .name = "key",
    .summary = "Change the key that signs a trail",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "The next segment to close is signed with the new key, also if a recorder is running. "
        "Auditors need the old public key for the earlier segments, and the new one from now "
        "on.\n\n"
        "Without --signing-key it makes a key, and writes the public half to NAME-KEYID.pub.json "
        "in "
        "the current directory.",
    .flags = key_flags,
    .examples = (const char *const[]){"hats trail key trail", NULL},
    .module = "trail",
    .symbol = "hats_trail_key_main",
};

static const hats_command checkpoint_command = {
    .name = "checkpoint",
    .summary = "Print a checkpoint of the trail, to keep somewhere else",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description = "A checkpoint is the size and the root of the trail's tree. It does a witness's "
                   "job for a machine with no network: if anything that it covers is later "
                   "rewritten, `hats verify --checkpoint` fails.\n\n"
                   "It covers all that is durable. While a recorder is running, that includes the "
                   "open segment, so it can be checked only once that is sealed.",
    .flags =
        (const hats_flag[]){
            {.name = "sealed", .help = "cover only the sealed segments"},
            {0},
        },
    .examples = (const char *const[]){"hats trail checkpoint trail", NULL},
    .module = "trail",
    .symbol = "hats_trail_checkpoint_main",
};

extern const hats_command hats_trail_anchor_command; /* of tools/anchor */

static const hats_command *const subcommands[] = {
    &init_command,
    &info_command,
    &key_command,
#ifdef HATS_HAS_ANCHOR
    &hats_trail_anchor_command,
#endif
    &checkpoint_command,
    NULL,
};

const hats_command hats_command_trail = {
    .name = "trail",
    .summary = "Make a trail, and look after it",
    .description = "A trail is a directory of signed, compressed segments, which `hats record` "
                   "fills with the lines of a machine's logs.",
    .subcommands = subcommands,
};
