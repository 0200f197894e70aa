# The standard checks, and then this project's stage.
version: 1
reader: schema
checks: [chain, signature, temporal]
frame: frame
extensions:
  - trust
  - payload
  - history
  - plugin: ./build/@NAME@.so
    with:
      forbid: DELETE_DATABASE
