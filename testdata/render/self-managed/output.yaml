# An operator that rotates its own certificate, with the switch in its configuration file.
apiVersion: v1
kind: Service
metadata: {name: loom-webhook, namespace: loom}
spec:
    selector: {app: loom}
    ports:
        - {port: 443, targetPort: 9443}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: loom-webhook-selfsigned
  namespace: loom
  annotations:
    certwire.dev/provider: cert-manager
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: loom-webhook-ca
  namespace: loom
  annotations:
    certwire.dev/provider: cert-manager
spec:
  isCA: true
  commonName: loom-webhook-ca
  secretName: loom-webhook-ca
  duration: 87600h
  renewBefore: 26280h
  revisionHistoryLimit: 1
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: loom-webhook-selfsigned
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: loom-webhook-ca
  namespace: loom
  annotations:
    certwire.dev/provider: cert-manager
spec:
  ca:
    secretName: loom-webhook-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: loom-webhook-tls
  namespace: loom
  annotations:
    certwire.dev/provider: cert-manager
spec:
  commonName: loom-webhook (certwire)
  dnsNames:
    - loom-webhook.loom.svc
    - loom-webhook.loom.svc.cluster.local
  secretName: loom-webhook-tls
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
    name: loom-webhook-ca
---
apiVersion: v1
kind: ConfigMap
metadata: {name: loom, namespace: loom}
data:
    config.yaml: |
        # Restart the operator after a change.
        certManagement:
          enable: false   # the default
        workers: 04
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: loom, namespace: loom}
spec:
    selector: {matchLabels: {app: loom}}
    template:
        metadata: {labels: {app: loom}, annotations: {certwire.dev/rotator: disabled}}
        spec:
            serviceAccount: loom
            containers:
                - name: manager
                  image: registry.example.com/loom:2.0.0
                  volumeMounts:
                      - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}
                      - {name: config, mountPath: /etc/loom}
            volumes:
                - name: cert
                  secret: {secretName: loom-webhook-tls, defaultMode: 0440}
                - name: config
                  configMap: {name: loom}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: loom}
rules:
    - apiGroups: ["", admissionregistration.k8s.io]
      resources: [secrets, mutatingwebhookconfigurations]
      verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: loom}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: loom}
subjects:
    - {kind: ServiceAccount, name: loom, namespace: loom}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
    name: loom
    annotations:
      cert-manager.io/inject-ca-from: loom/loom-webhook-ca
      argocd.argoproj.io/sync-options: ServerSideApply=true
webhooks:
    - name: threads.loom.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig:
          service: {name: loom-webhook, namespace: loom}
