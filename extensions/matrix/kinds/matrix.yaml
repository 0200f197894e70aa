kinds:
  - name: a Matrix skill
    pipeline: matrix-skill
    suffix: .mtx
  - name: a Matrix intent or plan
    pipeline: matrix-document
    members: [frame, hash]
  - name: a Matrix intent or plan
    pipeline: matrix-document
    members: [frame, id]
  - name: a Matrix intent or plan
    pipeline: matrix-document
    members: [root, hash]
  - name: a Matrix intent or plan
    pipeline: matrix-document
    members: [root, intent_id]
  - name: a Matrix envelope
    pipeline: matrix-envelope
    members: [schema_version, kind, from, intent]
  - name: a Matrix envelope
    pipeline: matrix-envelope
    starts_with: [a800, a900, aa00, ab00, ac00, ad00, bf00] # a CBOR map whose first key is 0
  - name: a Matrix run
    pipeline: matrix-run
    directory_has: "[0-9][0-9][0-9][0-9]-*.json"
    parts: ["[0-9][0-9][0-9][0-9]-*.json", "[0-9][0-9][0-9][0-9][0-9]-*.json", "[0-9][0-9][0-9][0-9][0-9][0-9]-*.json"]
  - name: a Matrix run
    pipeline: matrix-run
    directory_has: "*/0001-intent-*.json"
  - name: a Matrix run
    pipeline: matrix-run
    members: [envelopes]
  - name: a Matrix memory store
    pipeline: matrix-store
    directory_has: "MANIFEST-*"
  - name: a Matrix memory store
    pipeline: matrix-store
    directory_has: CURRENT
  - name: a Matrix memory store
    pipeline: matrix-store
    directory_has: store/CURRENT
  - name: a Matrix memory store
    pipeline: matrix-store
    members: [k, v]
  - name: a Matrix memory store
    pipeline: matrix-store
    suffix: dump.jsonl # that of an empty store has no line
  # The next three are recognised so that the reader can say what to give instead.
  - name: a Matrix memory store
    pipeline: matrix-store
    directory_has: "*/store/CURRENT"
    only_advises: true
  - name: a Matrix memory store
    pipeline: matrix-store
    directory_has: "cortex/*/store/CURRENT"
    only_advises: true
  - name: a Matrix executor's private key
    pipeline: matrix-envelope
    suffix: executor.key
  - name: a Matrix snapshot archive
    pipeline: matrix-snapshot
    starts_with: [28b52ffd]
  # A Zstandard file may also start with a frame that is skipped, as pzstd's do.
  - name: a Matrix snapshot archive
    pipeline: matrix-snapshot
    starts_with: [502a4d18, 512a4d18, 522a4d18, 532a4d18, 542a4d18, 552a4d18, 562a4d18, 572a4d18,
                  582a4d18, 592a4d18, 5a2a4d18, 5b2a4d18, 5c2a4d18, 5d2a4d18, 5e2a4d18, 5f2a4d18]
