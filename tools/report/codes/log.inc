CODE("PAYLOAD_MISMATCH",
     "A line of the log or of the excerpt is not what was sealed: it was changed, inserted, moved "
     "or removed, or the file belongs to another bundle.",
     "Look at the lines that the finding names, and ask the producer for the log as it was sealed.")
CODE("PAYLOAD_MISDESCRIBED",
     "A node states another action or time than its own line of the log gives.",
     "Go by the line, not by the node, and ask the signer why the two differ.")
CODE("LINES_MISMATCH",
     "The digests that a span lists do not give its signed payload_hash, so they were edited.",
     "Get an unedited copy of the bundle. Until then no line of that span is proved.")
CODE("LINES_MISSING",
     "A node has the action LOG_SPAN but lists no digests. If they were taken out, the count of "
     "sealed lines and the position of every later line are wrong.",
     "Get a copy of the bundle that has them, or compare the whole log with --payloads.")
CODE("LINES_UNSEALED",
     "The log goes on after the last sealed line, and nothing vouches for the later lines.",
     "Have the producer run `hats append`, or rely only on the lines before the one named.")
CODE("LOG_ATTRIBUTE_UNKNOWN",
     "The bundle has a log.* attribute, or a value for one, that this release does not understand.",
     "Verify with a later release of hats, or ask the producer what the attribute means.")
CODE("SEED_MISSING", "The bundle's digests are salted, and the log cannot be compared without the seed.",
     "Give the seed with --salt-seed FILE, or ask the producer for an excerpt.")
CODE("SEED_MISMATCH", "The seed file belongs to another bundle, so the log was not compared.",
     "Give the seed that was written beside this bundle.")
CODE("HISTORY_REWRITTEN",
     "The bundle does not continue the earlier state that was given: its header or one of the "
     "earlier nodes differs, or it is shorter.",
     "Check that both are states of one bundle, in the right order. If so, keep both: together "
     "they show that the signer rewrote history.")
CODE("SERIES_BROKEN",
     "The bundles do not form one unbranched line of one tenant: one is missing, named twice, or "
     "follows the same bundle as another.",
     "Ask for the bundle whose content_hash the finding names. One that was appended to after its "
     "successor was sealed also leaves a gap.")
CODE("SERIES_KEY_CHANGED", "A bundle of a series is signed with other keys than the one before it.",
     "Confirm that the signer rotated its key then. A trust file that names both keys records that.")
CODE("SERIES_LINK_UNSEALED",
     "A bundle of a series has no seal, so nothing signed says which bundle it follows.",
     "Ask the producer for a sealed bundle.")
CODE("SERIES_MEMBER_NOT_VERIFIED",
     "The links of a series hold, but one of its bundles is not VERIFIED, so the series is not.",
     "Read that bundle's own result.")
