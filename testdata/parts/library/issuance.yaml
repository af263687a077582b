apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: root, namespace: library}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: authority, namespace: library}
spec:
  isCA: true
  commonName: Library CA
  secretName: authority-pair
  duration: 43800h
  renewBefore: 8760h
  issuerRef: {name: root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: signer, namespace: library}
spec:
  ca: {secretName: authority-pair}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: library}
spec:
  secretName: desk-pair
  dnsNames: [desk.library.svc]
  issuerRef: {name: signer}
