apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec:
  provider: offline
  certificate:
    duration: 876000h
