kinds:
  - name: an H33 replay bundle
    pipeline: h33
    members: [version, export_metadata, timeline]
    is_bundle: true
  - name: an H33 signed report
    pipeline: h33
    members: [envelope_version, signed_transcript]
    is_bundle: true
  - name: an H33 single receipt
    pipeline: h33
    members: [on_chain_hash, receipt_hex, substrate_hex]
    is_bundle: true
