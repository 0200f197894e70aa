version: 1
at: 2026-05-15
created_at: 2026-05-14T10:00:00Z
session_id: s
tenant_id: t
attributes: {a: b}
sealed: no
options: {rules: r.yaml, root: [a, b]}
nodes:
  - {action_type: A, timestamp: 2026-05-14T11:00:00Z, entry: '{"a": 1}'}
  - entries: [one, two]
expect:
  - {code: X, node: 1, severity: warning}
