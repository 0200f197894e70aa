# The default pipeline, and then the rules of --rules FILE. See docs/guides/rules.md.
version: 1
reader: schema
checks: [chain, signature, temporal]
frame: frame
extensions: [trust, payload, history, rules]
