# A Matrix memory store: a Pebble directory or a dump.
version: 1
reader: matrix-store
checks: [matrix-cortex]
frame: matrix-frame
extensions: [matrix-trust]
