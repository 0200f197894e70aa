/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_PLUGINS_SIGNATURE_DECLARATIONS_H
#define HATS_PLUGINS_SIGNATURE_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_signature_options[] = {
    {"key", "FILE", "a public key to check signatures with (may be repeated)",
     HATS_PARAMETER_PATH | HATS_PARAMETER_REPEATS | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_KEY},
    {"crypto", "builtin|openssl|both",
     "whose code verifies ML-DSA and SLH-DSA; both exits 4 if the two disagree", 0},
    {0},
};

static const hats_code hats_signature_codes[] = {
    {"SIGNATURE_INVALID",
     "One of a node's three signatures is missing, cannot be decoded, or does not hold for its "
     "node_hash under its key. All three failing means that the hash was recomputed, or that "
     "another key signed it.",
     "If every node fails and none has a key_id, check that the signer's key is the first --key. "
     "Otherwise do not rely on that node, and ask the producer for the original."},
    {"KEY_UNKNOWN",
     "Neither the bundle nor --key has the public key of a node or of the seal, so its signatures "
     "were not checked. A forger can always bring this about by leaving keys out.",
     "Get the signer's public key by another channel and give it with --key. An id from --signer "
     "or --trust is not enough to check a signature."},
    {0},
};

static const hats_declaration hats_signature_declaration = {
    .id = "signature",
    .options = hats_signature_options,
    .codes = hats_signature_codes,
};

#endif
