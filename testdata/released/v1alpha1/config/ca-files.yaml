apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec:
  provider: offline
  ca: {certFile: ca.crt, keyFile: ca.key}
