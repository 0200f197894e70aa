# The pipeline for trails. It has the same core as the one for bundles, and each segment is a node.
version: 1
reader: trail
checks: [chain, signature, temporal]
frame: frame
extensions:
  - segments
  - coverage
  - continuity
  - anchor
  - trust
