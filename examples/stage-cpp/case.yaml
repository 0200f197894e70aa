nodes:
  - action_type: RETRY
  - action_type: RETRY
  - action_type: WAIT
  - action_type: RETRY
expect:
  - {code: ACTION_REPEATED, node: 3}
