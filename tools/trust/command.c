/* hats trust: maintains a trust file. */
#include "command.h"

#include "base/hex.h"

static int32_t run_add(const hats_arguments *arguments) {
    return trust_with_file(arguments,
                           hats_flag_given(arguments, "trail") ? trust_add_trail : trust_add_key);
}

static int32_t run_add_witness(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_add_witness);
}

static int32_t run_add_authority(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_add_authority);
}

static int32_t run_add_eraser(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_add_eraser);
}

static int32_t run_excuse(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_excuse);
}

static int32_t run_revoke(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_revoke);
}

static int32_t run_list(const hats_arguments *arguments) {
    return trust_with_file(arguments, trust_list);
}

static int32_t run_id(const hats_arguments *arguments) {
    uint8_t id[HATS_HASH_SIZE];
    hats_error error;
    if (!trust_key_id_of(arguments->operands[0], id, &error)) {
        return hats_complain(&error);
    }
    hats_print_line("%s", hats_hex32(id).text);
    return 0;
}

#define TRUST_FLAG                                                       \
    {                                                                    \
        .name = "trust", .value_name = "FILE", .help = "the trust file", \
        .traits = HATS_FLAG_REQUIRED                                     \
    }

#define MAX_DELAY_FLAG                                                                    \
    {                                                                                     \
        .name = "max-delay", .value_name = "DURATION",                                    \
        .help = "how long after its opening a segment must have its anchors (default 2h)" \
    }

static const hats_command add_command = {
    .name = "add",
    .summary = "Trust a key, or a trail and its keys",
    .operands = "[KEY]",
    .max_operands = 1,
    .description = "KEY is a public key file or a key id. Confirm it with its owner by another "
                   "channel first. The trust file is made if it does not exist.\n\n"
                   "--trail lists that trail as one that should exist. Without a KEY, it also "
                   "trusts every key that "
                   "the trail names, so confirm the ids that it shows. Run it again after the "
                   "trail's key has changed.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "name",
             .value_name = "NAME",
             .help = "the signer; successive keys of one signer share a name (default with "
                     "--trail: the trail's)"},
            {.name = "trail", .value_name = "DIR", .help = "a trail to list, with its signer"},
            {.name = "tenant",
             .value_name = "TENANT",
             .help = "trust it for this tenant only",
             .traits = HATS_FLAG_REPEATS},
            {.name = "not-before",
             .value_name = "TIME",
             .help = "the earliest node or segment it may sign"},
            {.name = "not-after",
             .value_name = "TIME",
             .help = "the latest node or segment it may sign"},
            {.name = "allow-unsealed", .help = "accept its bundles without a seal"},
            {0},
        },
    .examples = (const char *const[]){"hats trust add --trust trust.yaml --name acme acme.pub.json",
                                      "hats trust add --trust trust.yaml --trail trail", NULL},
    .run = run_add,
};

static const hats_command add_witness_command = {
    .name = "add-witness",
    .summary = "Require a witness's cosignatures on trails",
    .operands = "VKEY",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "VKEY is the verifier key that `hats witness init` prints. Get it from the witness's "
        "operator, and not from the machine that is recorded. To change only the quorum or "
        "the delay, give a witness that is listed already.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "quorum",
             .value_name = "N",
             .help = "how many of the witnesses must cosign (default all)"},
            MAX_DELAY_FLAG,
            {0},
        },
    .examples =
        (const char *const[]){"hats trust add-witness --trust trust.yaml \"$(cat witness.vkey)\"",
                              NULL},
    .run = run_add_witness,
};

static const hats_command add_authority_command = {
    .name = "add-authority",
    .summary = "Require time stamps, and accept those of this authority",
    .operands = "PEM",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "PEM is a file with the authority's certificates. The trust file names it and does not "
        "copy it, so keep the two together.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "name",
             .value_name = "NAME",
             .help = "what reports call the authority",
             .traits = HATS_FLAG_REQUIRED},
            MAX_DELAY_FLAG,
            {0},
        },
    .examples =
        (const char *const[]){
            "hats trust add-authority --trust trust.yaml --name example-tsa tsa.pem", NULL},
    .run = run_add_authority,
};

static const hats_command add_eraser_command = {
    .name = "add-eraser",
    .summary = "Let a key permit lines of a trail to be erased",
    .operands = "KEY",
    .min_operands = 1,
    .max_operands = 1,
    .description = "KEY is a public key file or a key id. Its secret half must not be kept on a "
                   "machine that is recorded.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "name",
             .value_name = "NAME",
             .help = "what reports call the eraser",
             .traits = HATS_FLAG_REQUIRED},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats trust add-eraser --trust trust.yaml --name privacy-office office.pub.json", NULL},
    .run = run_add_eraser,
};

static const hats_command excuse_command = {
    .name = "excuse",
    .summary = "Accept an outage of a trail",
    .operands = "TRAIL",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "TRAIL is the name or the origin of a trail that the file lists. A gap within the period, "
        "and late anchors or lost lines in a segment that overlaps it, become the warning EXCUSED.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "since",
             .value_name = "TIME",
             .help = "when the outage began",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "until",
             .value_name = "TIME",
             .help = "when it ended",
             .traits = HATS_FLAG_REQUIRED},
            {.name = "reason",
             .value_name = "TEXT",
             .help = "why you accept it, for reports",
             .traits = HATS_FLAG_REQUIRED},
            {0},
        },
    .examples = (const char *const[]){"hats trust excuse --trust trust.yaml --since 2026-03-02 "
                                      "--until 2026-03-03 --reason 'power cut' web1",
                                      NULL},
    .run = run_excuse,
};

static const hats_command list_command = {
    .name = "list",
    .summary = "Show the keys, trails, erasers and anchors of a trust file",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "format", .value_name = "text|json", .help = "how to print (default text)"},
            {0},
        },
    .examples = (const char *const[]){"hats trust list --trust trust.yaml", NULL},
    .run = run_list,
};

static const hats_command id_command = {
    .name = "id",
    .summary = "Print the id of a public key",
    .operands = "KEY",
    .min_operands = 1,
    .max_operands = 1,
    .description = "Compare it with the id that the signer gave you by another channel.",
    .examples = (const char *const[]){"hats trust id acme.pub.json", NULL},
    .run = run_id,
};

static const hats_command revoke_command = {
    .name = "revoke",
    .summary = "Revoke a key, or all the keys of a signer",
    .operands = "KEY|NAME",
    .min_operands = 1,
    .max_operands = 1,
    .description = "Give the time at which the key may first have been stolen: anchored evidence "
                   "from before then still passes. The entry stays in the file. A revocation can "
                   "be moved earlier, never later.",
    .flags =
        (const hats_flag[]){
            TRUST_FLAG,
            {.name = "at", .value_name = "TIME", .help = "when it takes effect (default now)"},
            {0},
        },
    .examples = (const char *const[]){"hats trust revoke --trust trust.yaml acme", NULL},
    .run = run_revoke,
};

const hats_command hats_command_trust = {
    .name = "trust",
    .summary = "Maintain a trust file: keys, trails, witnesses and authorities",
    .description = "Changes are atomic, and keep the file's comments, layout and line ends.",
#if defined(__wasm__) /* which can neither lock a file nor keep its owner */
    .subcommands = (const hats_command *const[]){&id_command, &list_command, NULL},
#else
    .subcommands =
        (const hats_command *const[]){&add_command, &add_witness_command, &add_authority_command,
                                      &add_eraser_command, &excuse_command, &id_command,
                                      &list_command, &revoke_command, NULL},
#endif
};
