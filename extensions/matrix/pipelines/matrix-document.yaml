# A Matrix intent or plan.
version: 1
reader: matrix-document
checks: [matrix-hashes]
frame: matrix-frame
extensions: [matrix-trust]
