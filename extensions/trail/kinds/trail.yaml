kinds:
  - name: a trail
    pipeline: trail
    directory_has: "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9].hats.zst"
    stands_alone: true
  # So that the reader can say that there is no segment yet.
  - name: a trail
    pipeline: trail
    directory_has: .recorder
