apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: webhook-selfsigned
  namespace: bakery
  annotations:
    certwire.dev/provider: cert-manager
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook-ca
  namespace: bakery
  annotations:
    certwire.dev/provider: cert-manager
spec:
  isCA: true
  commonName: webhook-ca
  secretName: webhook-ca
  duration: 87600h
  renewBefore: 26280h
  revisionHistoryLimit: 1
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: webhook-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: webhook-ca
  namespace: bakery
  annotations:
    certwire.dev/provider: cert-manager
spec:
  ca:
    secretName: webhook-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: webhook-tls
  namespace: bakery
  annotations:
    certwire.dev/provider: cert-manager
spec:
  commonName: webhook (certwire)
  dnsNames:
  - webhook.bakery.svc
  - webhook.bakery.svc.cluster.local
  secretName: webhook-cert
  duration: 17520h
  renewBefore: 8760h
  revisionHistoryLimit: 1
  usages:
  - digital signature
  - key encipherment
  - server auth
  privateKey:
    algorithm: RSA
    size: 2048
    rotationPolicy: Always
  issuerRef:
    kind: Issuer
    name: webhook-ca
