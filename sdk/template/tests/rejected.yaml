# Made-up records that the stage must reject, with exactly these findings.
nodes:
  - action_type: READ_TICKET
  - action_type: DELETE_DATABASE
  - entries: ['{"action_type": "DELETE_DATABASE"}']
expect:
  - {code: ACTION_FORBIDDEN, node: 1}
  - {code: ACTION_HIDDEN, node: 2, severity: undecided}
