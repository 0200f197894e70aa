CODE("PAYLOADS_NEEDED",
     "A stage judges the entries of the log, and no whole log was compared with the bundle.",
     "Give the log with --payloads LOG, and list the payload stage before that stage.")
CODE("PAYLOADS_NOT_ALL_READ",
     "A stage that judges the log was not given every sealed entry: some do not match the log, or "
     "are longer than 1 MiB.",
     "Get the log as it was sealed. An entry of more than 1 MiB has to be judged by other means.")
