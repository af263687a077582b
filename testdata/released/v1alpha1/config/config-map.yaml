apiVersion: v1
kind: ConfigMap
metadata:
  name: certs
data:
  certificate.duration: 2160h
  restartOnRenewal: "true"
