apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: certwire
