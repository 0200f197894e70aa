/* The flags of the commands that run a pipeline. Those for stages are listed here too, because they
 * must be parsed before the input says which pipeline to load. */
#include "session.h"

#define STAGE_FLAG(flag, value, text) \
    { .name = (flag), .value_name = (value), .help = (text), .traits = HATS_FLAG_FOR_STAGES }
#define STAGE_LIST(flag, value, text)                          \
    {                                                          \
        .name = (flag), .value_name = (value), .help = (text), \
        .traits = HATS_FLAG_FOR_STAGES | HATS_FLAG_REPEATS     \
    }

const hats_flag hats_run_flags[] = {
    {.name = "at",
     .value_name = "TIME",
     .help =
         "the logical timestamp: RFC 3339, ISO 8601's basic form, a date (midnight UTC) or now"},
    STAGE_LIST("key", "FILE", "a public key to check with and to trust; may be repeated"),
    STAGE_LIST("signer", "KEY_ID", "trust this key, which the evidence carries; may be repeated"),
    STAGE_FLAG("trust", "FILE", "a trust file: signers, their keys and their limits"),
    STAGE_FLAG("allow-unsealed", NULL,
               "accept a bundle without a seal, whose end may have been cut off"),
    STAGE_FLAG("payloads", "PATH",
               "the log to compare with the bundle, or a directory of logs; for H33, of blobs"),
    STAGE_FLAG("salt-seed", "FILE", "the seed of a salted bundle (default BUNDLE.seed)"),
    STAGE_FLAG("excerpt", "FILE", "lines of the log, as written by hats disclose"),
    STAGE_FLAG("extends", "FILE",
               "an earlier bundle or JSON result that this bundle must continue"),
    STAGE_FLAG("continues", "NODES:HASH", "the same, by its number of nodes and content hash"),
    STAGE_FLAG("rules", "FILE", "rules that the nodes or the log's entries must keep"),
    {.name = "pipeline",
     .value_name = "FILE",
     .help = "the stages to run (default: the pipeline for the input's kind)"},
    {.name = "jobs",
     .value_name = "N",
     .letter = 'j',
     .help = "threads (default: the cores that the process may use)"},
    {.more = hats_input_flags},
    STAGE_FLAG("crypto", "builtin|openssl|both",
               "whose code verifies ML-DSA and SLH-DSA; both exits 4 if the two disagree"),
    STAGE_FLAG("allow-unsigned", NULL,
               "H33, Matrix: accept evidence that is consistent but that nobody signed"),
    STAGE_FLAG("strict", NULL, "H33: fail the checks that would otherwise be skipped"),
    STAGE_FLAG("report", "FILE", "H33: a signed report on this bundle"),
    STAGE_FLAG("bundle", "FILE", "H33: the bundle that this signed report should be about"),
    STAGE_FLAG("data", "FILE", "H33: the data that this receipt should attest"),
    STAGE_FLAG("skill", "FILE", "Matrix: the skill that an intent should have been compiled from"),
    STAGE_FLAG("store", "PATH", "Matrix: the store to match a run's signed roots against"),
    STAGE_LIST("root", "HASH",
               "Matrix: a root of the store that you got from elsewhere; may be repeated"),
    {0},
};
