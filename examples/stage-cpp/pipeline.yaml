version: 1
reader: schema
checks: [chain, signature, temporal]
frame: frame
extensions:
  - trust
  - payload
  - plugin: ./repeat-limit.so
    with: {most: 2}
