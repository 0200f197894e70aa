signers:
  - name: acme
    key_id: 6e206961ddd4b8da0f1f1a09073711c138c10eccf318576afb98bb201afda4a1
    not_before: 2026-01-01T00:00:00.000Z
    tenants: [acme]
