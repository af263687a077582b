apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec:
  overlayPaths:
    - from: deploy/standalone
      to: deploy/cert-manager
