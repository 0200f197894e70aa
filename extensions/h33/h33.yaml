# H33's replay bundles, signed reports and single receipts. See docs/guides/h33.md.
version: 1
reader: h33
checks: [h33-checks]
frame: h33-frame
extensions: [h33-trust]
