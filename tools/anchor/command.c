#include "command.h"

#include "tools/network/command_flags.h"

const hats_command hats_command_stamp = {
    .name = "stamp",
    .summary = "Have an authority date a bundle",
    .operands = "BUNDLE",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "It writes the authority's RFC 3161 reply to BUNDLE.tsr, for \"hats verify --stamp\". The "
        "authority sees only a digest.\n\n"
        "A stamp dates one version of a bundle, so stamp it again after \"hats append\". An "
        "earlier stamp of the same version proves more than a new one, and is kept.",
    .flags =
        (const hats_flag[]){
            {.name = "authority",
             .value_name = "URL",
             .help = "the time-stamping authority",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "certificates",
             .value_name = "PEM",
             .help = "take only a stamp that these certificates back",
             .traits = HATS_FLAG_INPUT_FILE},
            {.name = "output",
             .value_name = "FILE",
             .help = "where to write it; by default BUNDLE.tsr",
             .letter = 'o'},
            {.name = "force", .help = "replace an earlier stamp of the same version"},
            {.more = hats_network_flags},
            {0},
        },
    .examples = (const char *const[]){"hats stamp --authority https://tsa.example.com "
                                      "--certificates tsa.pem app.log.hats.json",
                                      NULL},
    .program = "hats-stamp",
};

const hats_command hats_trail_anchor_command = {
    .name = "anchor",
    .summary = "Add, list or remove a trail's witnesses and time-stamping authorities",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description = "A witness or an authority is tried first, and saved only if it answers as it "
                   "should. \"hats record\" then anchors the trail as it goes, and one that is "
                   "running needs no restart. With no flags, this lists them.\n\n"
                   "For a trail that a program writes through the producer library, run this with "
                   "--follow beside that program, or with --once after it.",
    .flags =
        (const hats_flag[]){
            {.name = "witness", .value_name = "URL", .help = "add this C2SP witness"},
            {.name = "witness-key", .value_name = "VKEY", .help = "its verifier key"},
            {.name = "authority", .value_name = "URL", .help = "add this RFC 3161 authority"},
            {.name = "certificates",
             .value_name = "PEM",
             .help = "the certificates that back its stamps",
             .traits = HATS_FLAG_INPUT_FILE},
            {.more = hats_network_flags},
            {.name = "remove", .value_name = "URL", .help = "stop using this witness or authority"},
            {.name = "follow", .help = "anchor the trail as it grows, until SIGTERM or SIGINT"},
            {.name = "once", .help = "anchor what is there now; exit 1 if an alarm stands"},
            {.name = "format", .value_name = "text|json", .help = "how to print the list"},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats trail anchor trail --witness https://witness.example.com --witness-key \"$VKEY\"",
            "hats trail anchor trail --authority https://tsa.example.com --certificates tsa.pem",
            NULL},
    .program = "hats-anchor",
};
