trails:
  - {name: a, signer: a, origin: o, max_gap: 5m, excused: [{since: 2026-01-01, until: 2026-01-02, reason: r}]}
erasers: [{name: e, key_id: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}]
anchors:
  witnesses: [north.example+54b6bfcf+BP57pG4FGrMY8CaHjFewAAqs7XAs1IJ9Lhs5TK0zOHPM]
  quorum: 1
  authorities: [{name: t, certificates: t.pem}]
  max_delay: 2h
