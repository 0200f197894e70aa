kinds:
  - name: a HATS bundle
    pipeline: default
    members: [schema_version, nodes]
    is_bundle: true
