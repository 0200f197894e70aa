#include "command.h"

static const hats_command digest = {
    .name = "digest",
    .summary = "Print the digest of a .mtx file",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .description = "The digest is the SHA-256 of a canonical text that is printed from a parse of "
                   "the file. A warning names each part of the file that it leaves out.",
    .flags = (const hats_flag[]){{.name = "canonical", .help = "print the text that is hashed"},
                                 {.name = NULL}},
    .examples = (const char *const[]){"hats matrix digest SKILL.mtx", NULL},
    .run = hats_matrix_digest,
};

static const hats_command hash = {
    .name = "hash",
    .summary = "Print the hash of an intent or a plan",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .description = "The hash is the SHA-256 of Matrix's canonical JSON without the member `hash`. "
                   "A warning names each member that it ignores.",
    .flags = (const hats_flag[]){{.name = "canonical", .help = "print the text that is hashed"},
                                 {.name = "kind",
                                  .value_name = "intent|plan",
                                  .help = "what the file is, if its members do not say"},
                                 {.name = NULL}},
    .examples = (const char *const[]){"hats matrix hash intent.json", NULL},
    .run = hats_matrix_hash,
};

static const hats_flag rebuild_flags[] = {
    {.name = "verify-only", .help = "only compare the roots, which is the default"},
    {.name = "out", .value_name = "FILE", .help = "also write the rebuilt store, as a dump"},
    {.name = "at", .value_name = "TIME", .help = "the clock for --out, to the nanosecond"},
    {.name = "format", .value_name = "text|json", .help = "how to print the roots"},
    {.name = "jobs", .value_name = "N", .help = "threads to use", .letter = 'j'},
    {.name = NULL},
};

static const hats_command rebuild = {
    .name = "rebuild",
    .summary = "Recompute a memory store's root without writing to the store",
    .operands = "STORE",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "STORE is a Pebble directory, a dump or a snapshot archive. `pre` is the root by its "
        "stored "
        "nodes and `post` the root by its records; the exit code is 1 if they differ.\n\n"
        "This is Matrix's own check, and like it passes after a memory's content is altered. "
        "`hats verify STORE` catches that.",
    .flags = rebuild_flags,
    .examples =
        (const char *const[]){"hats matrix rebuild --verify-only cortex/alice/store",
                              "hats matrix rebuild --out rebuilt.jsonl latest.tar.zst", NULL},
    .run = hats_matrix_rebuild,
};

const hats_command hats_command_matrix = {
    .name = "matrix",
    .summary = "Recompute the digests, hashes and roots of Matrix's files",
    .description = "`hats verify` takes Matrix's skills, intents, plans, envelopes, runs, stores "
                   "and snapshot archives as they are. These commands print single values.",
    .subcommands = (const hats_command *const[]){&digest, &hash, &rebuild, NULL},
};
