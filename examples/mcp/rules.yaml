rules:
  - code: REFUND_TOO_LARGE
    message: The agent may refund at most 50.00.
    when: [event == "call", tool == "refund"]
    require: /arguments/amount_cents <= 5000
