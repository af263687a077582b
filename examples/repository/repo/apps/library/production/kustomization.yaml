namespace: library
namePrefix: city-
resources:
  - ../base
patches:
  # Production logs less.
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --log-level=warn}
