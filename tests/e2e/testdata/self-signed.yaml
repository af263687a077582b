# cert-manager with no CA: the leaf is its own root, so each renewal changes what must be trusted.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: itself
  namespace: {{.Namespace}}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: hook
  namespace: {{.Namespace}}
spec:
  secretName: hook-pair
  dnsNames:
    - hook.{{.Namespace}}.svc
  issuerRef:
    kind: Issuer
    name: itself
