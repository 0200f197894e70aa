CODE("SCHEMA_INVALID",
     "A node is not an object, or one of its members is missing or is not spelt as its kind must be. "
     "Such a node has no hash, so the link of the next node fails too.",
     "Look at the member and line that the finding names, and get the bundle as it was produced.")
CODE("UNSIGNED_FIELD",
     "The bundle has a member that the format does not define. No hash or signature covers it, so "
     "anyone could have written it.",
     "Do not rely on what that member says. It changes no verdict.")
CODE("NODE_INDEX_MISMATCH",
     "A node's node_index is not its position in the file: a node was removed, added or moved.",
     "Start at the first node named, and ask the producer for the whole chain.")
CODE("PREDECESSOR_MISMATCH",
     "A node's predecessor_hash is not the hash of the node before it, or is not zero in the first "
     "node, or the node before it is malformed.",
     "If the node before has a finding, start there. Otherwise a node was removed or replaced "
     "here: ask the producer for the whole chain.")
CODE("NODE_HASH_MISMATCH",
     "A node's index, action, payload hash, time and link do not give its node_hash, so one of the "
     "six was changed after signing.",
     "Do not rely on that node. Compare it with the producer's copy.")
CODE("SIGNATURE_INVALID",
     "One of a node's three signatures is missing, cannot be decoded, or does not hold for its "
     "node_hash under its key. All three failing means that the hash was recomputed, or that "
     "another key signed it.",
     "If every node fails and none has a key_id, check that the signer's key is the first --key. "
     "Otherwise do not rely on that node, and ask the producer for the original.")
CODE("SEAL_INVALID",
     "The seal is malformed, counts another number of nodes, or has a signature that does not hold. "
     "It signs the header, the number of nodes and the last node's hash.",
     "Treat the header and the end of the chain as altered, and ask the producer for the original.")
CODE("TIMESTAMP_REGRESSION", "A node is dated before the node that it follows.",
     "If its hash and signatures hold, the signer wrote that time: ask why its clock ran backwards.")
CODE("TIMESTAMP_IN_FUTURE", "A node is dated more than 300 seconds after the logical timestamp.",
     "Check --at (a bare date means the start of that day in UTC), or without it this machine's "
     "clock. If that is right, ask the signer about its own.")
CODE("KEY_UNKNOWN",
     "Neither the bundle nor --key has the public key of a node or of the seal, so its signatures "
     "were not checked. A forger can always bring this about by leaving keys out.",
     "Get the signer's public key by another channel and give it with --key. An id from --signer "
     "or --trust is not enough to check a signature.")
CODE("NO_TRUST_CONFIGURED",
     "Nothing said whom to trust. Anyone can make an intact bundle with a key of their own.",
     "Confirm the key with the signer by another channel, then give --key, --signer or --trust.")
CODE("SIGNER_UNTRUSTED",
     "The evidence uses a key that no --key, --signer or entry of the trust file names.",
     "Ask the signer, by another channel, whether the key is theirs. Trust it only if it is.")
CODE("SIGNER_MIXED",
     "The keys in use belong to several signers, so one could have cut and resealed the other's "
     "chain.",
     "If they are one signer's successive keys, give their entries in the trust file one name. "
     "Otherwise ask the first signer for the chain as they sealed it.")
CODE("KEY_NOT_VALID_AT_TIME",
     "A node is dated outside the not_before and not_after that the trust file sets for its key. "
     "The seal's key is held against the last node's time.",
     "Check those two dates. If they are right, ask the signer why the key was used then.")
CODE("KEY_REVOKED",
     "The trust file revokes a key in use at or before the logical timestamp. The nodes' own times "
     "do not help, since whoever stole the key can backdate them.",
     "Rely on the evidence only if something independent, such as a journal entry, shows that it "
     "existed before the revocation.")
CODE("KEY_REVOKED_LATER",
     "The trust file revokes a key in use after the logical timestamp. The run shows what was true "
     "then; a thief could have made the evidence since.",
     "Check that you held these bytes before the revocation.")
CODE("TENANT_NOT_ALLOWED",
     "The trust file limits a key in use to some tenants, and the bundle's tenant is not one of "
     "them or no seal covers it.",
     "Check the tenants of that entry. For a bundle with no seal, ask the producer for a sealed one.")
CODE("SEAL_MISSING",
     "The bundle has no seal, so a changed header or a removed end would not show.",
     "Ask the producer for a sealed bundle, or accept that risk with --allow-unsealed or with "
     "allow_unsealed in the trust file.")
CODE("STAGE_MISSING",
     "The pipeline lacks an extension that this evidence needs for a pass, such as trust, or "
     "payload for a sealed log.",
     "Add the stage that the message names under extensions, or leave out --pipeline.")
