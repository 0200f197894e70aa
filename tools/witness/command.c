#include "command.h"

#include "log.h"

#include "cli/output.h"
#include "tools/network/command_flags.h"

static int32_t init_main(const hats_arguments *arguments) {
    hats_witness witness = {0};
    hats_buffer key = {0};
    hats_error error;
    bool ok = hats_witness_create(&witness, arguments->operands[0],
                                  hats_flag_value(arguments, "name"), &error);
    if (ok) {
        hats_note_key_append(&key, &witness.key);
        hats_buffer_append_byte(&key, '\n');
        ok = hats_print_buffer(&key, &error);
    }
    hats_buffer_free(&key);
    hats_witness_close(&witness);
    return ok ? 0 : hats_complain(&error);
}

static bool read_key(const hats_arguments *arguments, size_t index, hats_note_key *key,
                     hats_error *error) {
    const char *text = arguments->operands[index];
    if (!hats_note_key_parse(hats_bytes_of(text), HATS_NOTE_LOG_KEY, key, error)) {
        hats_error_in_file(error, text);
        return false;
    }
    return true;
}

static int32_t add_main(const hats_arguments *arguments) {
    hats_witness witness = {0};
    hats_note_key key;
    hats_error error;
    bool ok = hats_witness_open_as_owner(&witness, arguments->operands[0], &error);
    for (size_t i = 1; ok && i < arguments->operand_count; i++) {
        ok = read_key(arguments, i, &key, &error); /* so that a mistake adds none */
    }
    for (size_t i = 1; ok && i < arguments->operand_count; i++) {
        size_t keys = 0;
        ok = read_key(arguments, i, &key, &error) &&
             hats_witness_log_add(&witness, &key, &keys, &error);
        if (ok && keys > 1) {
            hats_print_line("Added a key to %s. Any of its %zu keys can now sign for it.", key.name,
                            keys);
        } else if (ok) {
            hats_print_line("Added %s.", key.name);
        }
    }
    hats_witness_close(&witness);
    return ok ? 0 : hats_complain(&error);
}

static int32_t retire_main(const hats_arguments *arguments) {
    hats_witness witness = {0};
    hats_error error;
    const bool ok = hats_witness_open_as_owner(&witness, arguments->operands[0], &error) &&
                    hats_witness_log_retire(&witness, arguments->operands[1], &error);
    if (ok) {
        hats_print_line("Retired %s. Its last checkpoint is kept.", arguments->operands[1]);
    }
    hats_witness_close(&witness);
    return ok ? 0 : hats_complain(&error);
}

static const hats_command init = {
    .name = "init",
    .summary = "Make a witness, and print its verifier key",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const hats_flag[]){
            {.name = "name",
             .value_name = "NAME",
             .help = "its name in cosignatures, such as its host's",
             .traits = HATS_FLAG_REQUIRED},
            {0},
        },
    .examples = (const char *const[]){"hats witness init witness --name witness.example.com", NULL},
    .run = init_main,
};

static const hats_command add = {
    .name = "add",
    .summary = "Let a trail use the witness",
    .operands = "DIR LOG_KEY...",
    .min_operands = 2,
    .max_operands = HATS_ANY_NUMBER,
    .description = "LOG_KEY is the log key that \"hats trail info\" shows, or the verifier key of "
                   "any other C2SP log. A running witness serves it at once.",
    .examples = (const char *const[]){"hats witness add witness \"$LOG_KEY\"", NULL},
    .run = add_main,
};

static const hats_command retire = {
    .name = "retire",
    .summary = "Cosign nothing more for a trail",
    .operands = "DIR ORIGIN",
    .min_operands = 2,
    .max_operands = 2,
    .description =
        "The witness keeps the trail's last checkpoint and still hands it out, and no longer "
        "reports the trail as quiet. Adding a key again takes up from that checkpoint.",
    .examples = (const char *const[]){"hats witness retire witness \"$ORIGIN\"", NULL},
    .run = retire_main,
};

static const hats_command list = {
    .name = "list",
    .summary = "List the trails, with those that have forked or gone quiet",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const hats_flag[]){
            {.name = "quiet-after",
             .value_name = "DURATION",
             .help = "a trail is quiet after this long without a checkpoint; by default 2h"},
            {.name = "check", .help = "exit 1 if a trail that is not retired needs attention"},
            {.name = "at",
             .value_name = "TIME",
             .help = "judge quiet as of this time; by default now"},
            {.name = "format", .value_name = "text|json", .help = "how to print the result"},
            {0},
        },
    .examples = (const char *const[]){"hats witness list witness --check", NULL},
    .run = hats_witness_list_main,
};

const hats_command hats_witness_serve_command = {
    .name = "serve",
    .summary = "Run the witness",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .description = "It prints its address once it listens, and runs until SIGTERM or SIGINT. The "
                   "port 0 stands for any free one.",
    .flags =
        (const hats_flag[]){
            {.name = "listen",
             .value_name = "ADDRESS:PORT",
             .help = "where to listen; by default " HATS_WITNESS_DEFAULT_ADDRESS},
            {.name = "tls-certificate",
             .value_name = "PEM",
             .help = "serve https with this certificate and its chain",
             .traits = HATS_FLAG_INPUT_FILE},
            {.name = "tls-key",
             .value_name = "PEM",
             .help = "the certificate's secret key",
             .traits = HATS_FLAG_INPUT_FILE},
            {.name = "max-connections",
             .value_name = "N",
             .help = "how many may be open at once; by default 2048"},
            {.name = "max-per-address",
             .value_name = "N",
             .help = "how many of them may come from one address; by default half"},
            {.name = "idle",
             .value_name = "DURATION",
             .help = "close a connection that completes no request for this long; by default 10s"},
            {0},
        },
    .examples = (const char *const[]){"hats witness serve witness --listen 127.0.0.1:7380", NULL},
    .program = "hats-witness",
};

const hats_command hats_witness_latest_command = {
    .name = "latest",
    .summary = "Fetch the last checkpoint that a witness cosigned for a trail",
    .operands = "URL ORIGIN",
    .min_operands = 2,
    .max_operands = 2,
    .description =
        "It prints the checkpoint, for \"hats verify --checkpoint\". Give --witness-key unless you "
        "trust the way to the witness: it then exits 1 if that witness did not cosign what came.",
    .flags =
        (const hats_flag[]){
            {.name = "witness-key", .value_name = "VKEY", .help = "the witness's verifier key"},
            {.more = hats_network_flags},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats witness latest https://witness.example.com \"$ORIGIN\" --witness-key \"$VKEY\"",
            NULL},
    .program = "hats-witness-latest",
};

const hats_command hats_command_witness = {
    .name = "witness",
    .summary = "Run a witness, which keeps trails from being rewritten",
    .description = "A witness remembers the size and the root of each trail's tree, and cosigns a "
                   "new checkpoint only if it continues the last. It never sees a log line.",
    .subcommands =
        (const hats_command *const[]){&init, &add, &retire, &list, &hats_witness_serve_command,
                                      &hats_witness_latest_command, NULL},
};
