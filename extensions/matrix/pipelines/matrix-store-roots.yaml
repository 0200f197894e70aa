# For hats matrix rebuild: a store's roots alone, which is PARTIAL at best.
version: 1
reader: {plugin: matrix-store, with: {read: roots}}
checks: [matrix-cortex]
frame: matrix-frame
extensions: [matrix-trust]
