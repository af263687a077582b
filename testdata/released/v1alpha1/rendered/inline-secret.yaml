# A mutating webhook for a cluster that has no cert-manager.
apiVersion: v1
kind: Namespace
metadata:
  name: harbour
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: berths.harbour.example.com
spec:
  group: harbour.example.com
  names: {kind: Berth, plural: berths}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: harbour
  annotations:
    cert-manager.io/inject-ca-from: harbour/defaulter-ca
webhooks:
  - name: berths.harbour.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: defaulter
        namespace: harbour
        path: /mutate
    rules:
      - apiGroups: [harbour.example.com]
        apiVersions: [v1]
        resources: [berths]
        operations: [CREATE, UPDATE]
---
apiVersion: v1
kind: Service
metadata:
  name: defaulter
  namespace: harbour
spec:
  selector:
    app: defaulter
  ports:
    - port: 443
      targetPort: https
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: defaulter-selfsigned
  namespace: harbour
  annotations:
    certwire.dev/provider: cert-manager
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: defaulter-ca
  namespace: harbour
  annotations:
    certwire.dev/provider: cert-manager
spec:
  isCA: true
  commonName: defaulter-ca
  secretName: defaulter-ca
  duration: 87600h
  renewBefore: 26280h
  revisionHistoryLimit: 1
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: defaulter-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: defaulter-ca
  namespace: harbour
  annotations:
    certwire.dev/provider: cert-manager
spec:
  ca:
    secretName: defaulter-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: defaulter-tls
  namespace: harbour
  annotations:
    certwire.dev/provider: cert-manager
spec:
  commonName: defaulter (certwire)
  dnsNames:
    - defaulter.harbour.svc
    - defaulter.harbour.svc.cluster.local
  secretName: defaulter-cert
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
    name: defaulter-ca
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: defaulter
  namespace: harbour
spec:
  selector:
    matchLabels:
      app: defaulter
  template:
    metadata:
      labels:
        app: defaulter
    spec:
      containers:
        - name: server
          image: registry.example.com/harbour/defaulter:3.0.1
          args:
            - --tls-cert-file=/etc/tls/tls.crt
            - --tls-private-key-file=/etc/tls/tls.key
          ports:
            - name: https
              containerPort: 8443
          volumeMounts:
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: defaulter-cert
