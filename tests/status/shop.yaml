apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: hook
  annotations: {cert-manager.io/inject-ca-from: shop/hook-ca}
  managedFields:
    - manager: cert-manager-cainjector
      operation: Update
      fieldsV1: {"f:webhooks": {"k:{}": {"f:clientConfig": {"f:caBundle": {}}}}}
webhooks:
  - name: orders.example.com
    clientConfig:
      service: {namespace: shop, name: hook, port: 443}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [orders], operations: [CREATE]}
---
apiVersion: v1
kind: Service
metadata: {name: hook, namespace: shop}
spec:
  selector: {app: hook}
  ports: [{name: https, port: 443, targetPort: 8443}]
---
apiVersion: v1
kind: Service
metadata: {name: front, namespace: shop}
spec:
  ports: [{port: 80}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: hook
  namespace: shop
  labels: {kubernetes.io/service-name: hook}
ports: [{name: https, port: 8443}]
endpoints:
  - {conditions: {ready: true}, targetRef: {kind: Pod, name: hook-a, namespace: shop}}
  - {conditions: {ready: true}, targetRef: {kind: Pod, name: hook-b, namespace: shop}}
  - {conditions: {ready: false}, targetRef: {kind: Pod, name: starting, namespace: shop}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: hook, namespace: shop, generation: 1}
spec:
  replicas: 2
  template:
    metadata:
      labels: {app: hook}
    spec:
      containers:
        - name: server
          image: example.com/hook:1
          args: [--tls-cert-file=/tls/tls.crt, --tls-private-key-file=/tls/tls.key]
          volumeMounts: [{name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: hook-tls}}]
status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: hook-selfsigned, namespace: shop}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: hook-ca
  namespace: shop
  annotations: {certwire.dev/provider: cert-manager}
spec:
  isCA: true
  commonName: hook-ca
  secretName: hook-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: hook-selfsigned}
status:
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: hook-ca, namespace: shop}
spec: {ca: {secretName: hook-ca}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: hook-tls
  namespace: shop
  annotations: {certwire.dev/provider: cert-manager}
spec:
  secretName: hook-tls
  dnsNames: [hook.shop.svc]
  issuerRef: {name: hook-ca}
status:
  revision: 1
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: cert-manager.io/v1
kind: CertificateRequest
metadata:
  name: hook-tls-1
  namespace: shop
  annotations: {cert-manager.io/certificate-name: hook-tls, cert-manager.io/certificate-revision: "1"}
status: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cainjector, namespace: certs}
spec:
  template:
    spec:
      containers: [{name: main, image: "quay.io/jetstack/cert-manager-cainjector:v1.21.3"}]
status: {availableReplicas: 1}
