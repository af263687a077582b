namespace: zoo
resources:
  - http://127.0.0.1:8879/zoo.yaml
