# A Matrix snapshot archive: its runs and its stores.
version: 1
reader: matrix-snapshot
checks: [matrix-signature, matrix-ties, matrix-cortex]
frame: matrix-frame
extensions: [matrix-trust]
