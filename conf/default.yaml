# The pipeline for HATS bundles. The reader, the checks and the frame are the deterministic core;
# extensions can veto a run, but never change its frame hash.
version: 1
reader: schema
checks: [chain, signature, temporal]
frame: frame
extensions:
  - trust
  - payload
  - history
