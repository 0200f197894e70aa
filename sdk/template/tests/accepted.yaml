# Made-up records in which the stage must find nothing. "hats pipeline test --help" lists the keys.
nodes:
  - action_type: READ_TICKET
  - action_type: SEND_REPLY
expect: []
