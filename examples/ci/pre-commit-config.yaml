# Goes in .pre-commit-config.yaml, and uses the certwire on PATH.
repos:
  - repo: local
    hooks:
      - id: certwire-check
        name: certwire check
        language: system
        entry: certwire check manifests
        files: ^manifests/
        pass_filenames: false
