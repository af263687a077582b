# The rules follow references from file to file, so both hooks check whole folders, given as `args`,
# and not the changed files alone.
- id: certwire-check
  name: certwire check
  description: Find faults in the TLS of webhooks and aggregated APIs. Builds certwire with cargo.
  language: rust
  entry: certwire check
  args: [.]
  files: \.(ya?ml|json)$
  pass_filenames: false
- id: certwire-check-system
  name: certwire check
  description: Find faults in the TLS of webhooks and aggregated APIs. Uses the certwire on PATH.
  language: system
  entry: certwire check
  args: [.]
  files: \.(ya?ml|json)$
  pass_filenames: false
