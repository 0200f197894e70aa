# One signed Matrix envelope.
version: 1
reader: matrix-envelope
checks: [matrix-signature]
frame: matrix-frame
extensions: [matrix-trust]
