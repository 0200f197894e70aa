nodes:
  - action_type: RETRY
  - action_type: RETRY
  - action_type: WAIT
  - action_type: RETRY
  - action_type: UNKNOWN
expect:
  - {code: ACTION_REPEATED, node: 3}
  - {code: ACTION_HIDDEN, node: 4, severity: undecided}
