# Whose plugins may run, and who may certify them.
version: 1
keys:
  - vendor: "acme"
    key_id: c4dc6b886f6ad0d053de2f4126b892c054ffc5c29ec670ddff7fb0b7c0d42eb1
  - certifier: "lab"
    key_id: dd36972a41e3730e70626352b49ce28cb4b1dc56e7c21c931782fa12fcb5f39d
