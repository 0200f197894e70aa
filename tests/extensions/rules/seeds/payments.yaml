version: 1
rules:
  - code: UNKNOWN_ACTION
    message: The agent did something that it has no mandate for.
    allow: [OPEN, APPROVE, PAY, CLOSE]
    action_at: /event

  - code: PAID_WITHOUT_APPROVAL
    message: A payment was made before any approval.
    before: [APPROVE, PAY]
    action_at: /event

  - code: NOT_CLOSED
    message: The session did not end in order.
    last: CLOSE
    action_at: /event

  - code: PAYMENT_TOO_LARGE
    message: A payment is over the limit of 500 euros.
    when: event == PAY
    require: [amount_cents <= 50000, currency == EUR]

  - code: SILENT_TOO_LONG
    message: The agent logged nothing for over five minutes.
    max_gap: 5m
    time_at: /time
