resources:
  - install.yaml
