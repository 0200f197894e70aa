/* What this stage takes and reports, for --help, the manual and `hats explain`. */
#ifndef HATS_TRUST_DECLARATIONS_H
#define HATS_TRUST_DECLARATIONS_H

#include <hats/plugin.h>

static const hats_parameter hats_trust_options[] = {
    {"key", "FILE", "a key that is given is also trusted",
     HATS_PARAMETER_PATH | HATS_PARAMETER_REPEATS | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_KEY |
         HATS_PARAMETER_ANCHOR},
    {"signer", "KEY_ID", "trust this key, which the evidence carries (may be repeated)",
     HATS_PARAMETER_REPEATS | HATS_PARAMETER_ANCHOR},
    {"trust", "FILE", "a trust file: signers, their keys and their limits",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_ANCHOR},
    {"allow-unsealed", NULL, "accept a bundle without a seal, whose end may have been cut off", 0},
    {0},
};

static const hats_code hats_trust_codes[] = {
    {"NO_TRUST_CONFIGURED",
     "Nothing said whom to trust. Anyone can make an intact bundle with a key of their own.",
     "Confirm the key with the signer by another channel, then give --key, --signer or --trust."},
    {"SIGNER_UNTRUSTED",
     "The evidence uses a key that no --key, --signer or entry of the trust file names.",
     "Ask the signer, by another channel, whether the key is theirs. Trust it only if it is."},
    {"SIGNER_MIXED",
     "The keys in use belong to several signers, so one could have cut and resealed the other's "
     "chain.",
     "If they are one signer's successive keys, give their entries in the trust file one name. "
     "Otherwise ask the first signer for the chain as they sealed it."},
    {"KEY_NOT_VALID_AT_TIME",
     "A node is dated outside the not_before and not_after that the trust file sets for its key. "
     "The seal's key is held against the last node's time.",
     "Check those two dates. If they are right, ask the signer why the key was used then."},
    {"KEY_REVOKED",
     "The trust file revokes a key in use at or before the logical timestamp. The nodes' own times "
     "do not help, since whoever stole the key can backdate them.",
     "Rely on the evidence only if something independent, such as a journal entry, shows that it "
     "existed before the revocation."},
    {"KEY_REVOKED_LATER",
     "The trust file revokes a key in use after the logical timestamp. The run shows what was true "
     "then; a thief could have made the evidence since.",
     "Check that you held these bytes before the revocation."},
    {"TENANT_NOT_ALLOWED",
     "The trust file limits a key in use to some tenants, and the bundle's tenant is not one of "
     "them or no seal covers it.",
     "Check the tenants of that entry. For a bundle with no seal, ask the producer for a sealed "
     "one."},
    {"SEAL_MISSING", "The bundle has no seal, so a changed header or a removed end would not show.",
     "Ask the producer for a sealed bundle, or accept that risk with --allow-unsealed or with "
     "allow_unsealed in the trust file."},
    {0},
};

static const hats_declaration hats_trust_declaration = {
    .id = "trust",
    .options = hats_trust_options,
    .codes = hats_trust_codes,
};

#endif
