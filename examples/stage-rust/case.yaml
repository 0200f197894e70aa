nodes:
  - {action_type: LOG_IN, timestamp: 2026-05-15T07:59:59Z}
  - {action_type: APPROVE, timestamp: 2026-05-15T08:00:00Z}
  - {action_type: APPROVE, timestamp: 2026-05-15T17:59:59Z}
  - {action_type: LOG_OUT, timestamp: 2026-05-15T18:00:00Z}
  - {entries: ['a line'], timestamp: 2026-05-16T12:00:00Z}
expect:
  - {code: OUTSIDE_OFFICE_HOURS, node: 0}
  - {code: OUTSIDE_OFFICE_HOURS, node: 3}
  - {code: TIME_HIDDEN, node: 4, severity: undecided}
