kinds:
  - name: a trail
    pipeline: trail
    directory_has: "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9].hats.zst"
  # So that the reader can say that there is no segment yet, or that one segment is not a trail.
  - name: a trail
    pipeline: trail
    directory_has: .recorder
