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
    {"trust", "FILE", "a trust file: signers and their keys, trails, erasers and anchors",
     HATS_PARAMETER_PATH | HATS_PARAMETER_PUBLIC | HATS_PARAMETER_ANCHOR},
    {"allow-unsealed", NULL, "accept a bundle without a seal, whose end may have been cut off", 0},
    {0},
};

static const hats_code hats_trust_codes[] = {
    {"NO_TRUST_CONFIGURED",
     "Nothing said whom to trust. Anyone can make intact evidence with a key of their own.",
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
     "A node or segment is dated outside the not_before and not_after that the trust file sets for "
     "its key. "
     "The seal's key is held against the last node's time.",
     "Check those two dates. If they are right, ask the signer why the key was used then."},
    {"KEY_REVOKED",
     "The trust file revokes a key in use at or before the logical timestamp, and anchors do not "
     "show that this was signed earlier. The evidence's own times do not help, since whoever stole "
     "the key can backdate them.",
     "Rely on the evidence only if something independent shows that it existed before the "
     "revocation, such as a witness or an authority under anchors in the trust file."},
    {"KEY_REVOKED_LATER",
     "The trust file revokes a key in use. Either anchors show that the evidence is older than the "
     "revocation, or the revocation is after the logical timestamp, and then a thief could have "
     "made "
     "the evidence since.",
     "Check that revoked_at is when the key may first have been stolen. Without an anchor, check "
     "that you held these bytes before then."},
    {"TRAIL_UNEXPECTED",
     "The trust file lists trails, and none has this trail's name, origin and signer. Someone with "
     "the key could have started it afresh, to escape what the witnesses know of its past.",
     "Ask the operator, by another channel, why there is a new trail. If you accept it, list it "
     "with "
     "`hats trust add --trail`."},
    {"TENANT_NOT_ALLOWED",
     "The trust file limits a key in use to some tenants, and the evidence's tenant is not one of "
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
