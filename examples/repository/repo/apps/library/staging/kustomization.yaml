namespace: library
nameSuffix: -test
resources:
  - ../base
