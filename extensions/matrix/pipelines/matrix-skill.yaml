# A Matrix .mtx file.
version: 1
reader: matrix-skill
checks: [matrix-hashes]
frame: matrix-frame
extensions: [matrix-trust]
