{{template "webhook.yaml" .}}
---
apiVersion: v1
kind: Secret
metadata:
  name: hook-pair
  namespace: {{.Namespace}}
type: kubernetes.io/tls
data:
  tls.crt: {{base64 .Pair.Cert}}
  tls.key: {{base64 .Pair.Key}}
