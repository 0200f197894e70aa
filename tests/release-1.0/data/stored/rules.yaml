version: 1
rules:
  - {code: NO_REFUNDS, message: A refund was made., allow: [OPEN, PAY]}
