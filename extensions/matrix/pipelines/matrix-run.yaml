# A Matrix run and, with --store, the store that it ran on.
version: 1
reader: matrix-run
checks: [matrix-signature, matrix-ties, matrix-cortex]
frame: matrix-frame
extensions: [matrix-trust]
