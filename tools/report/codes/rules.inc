CODE("RULES_LOG_NEEDED",
     "A rule over log entries could not see all of them: there was no log, only an excerpt, or a log that lacks sealed entries.",
     "Give the whole log with --payloads.")
CODE("RULES_ENTRY_UNUSABLE",
     "A log entry is not JSON, or a member that a rule needs is missing, repeated, of the wrong type, or a time in the future.",
     "Look at the line named. If the rule is not meant for such entries, narrow it with for or when.")
CODE("RULES_ACTIONS_HIDDEN",
     "A rule needs an action or time that a node does not tell: it is a LOG_SPAN, its action or time could not be derived, or it is malformed.",
     "Name the log's members with action_at and time_at, and give the log with --payloads.")
CODE("RULES_NOTHING_SELECTED",
     "A rule holds only because no node or entry fell under it.",
     "Check the spelling in its for, when and before.")
CODE("RULES_CASE_DIFFERS",
     "A rule passed over an action that differs only in case from one that it names.",
     "If both mean the same, list both spellings in the rule.")
