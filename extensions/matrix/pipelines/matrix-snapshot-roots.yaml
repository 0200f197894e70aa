# For hats matrix rebuild: the roots alone of an archive's stores, which is PARTIAL at best.
version: 1
reader: {plugin: matrix-snapshot, with: {read: roots}}
checks: [matrix-signature, matrix-ties, matrix-cortex]
frame: matrix-frame
extensions: [matrix-trust]
