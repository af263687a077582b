apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: vendor
spec:
  interval: 1h
  url: http://127.0.0.1:8879
