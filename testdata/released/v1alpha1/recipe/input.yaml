# An operator that rotates its own certificate, with a switch that only its recipe knows.
apiVersion: v1
kind: Service
metadata: {name: loom-webhook, namespace: loom}
spec:
    selector: {app: loom}
    ports:
        - {port: 443, targetPort: 9443}
---
apiVersion: v1
kind: Secret
metadata: {name: loom-cert, namespace: loom}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: loom, namespace: loom}
data:
    config.yaml: |
        # Restart the operator after a change.
        workers: 04
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: loom, namespace: loom}
spec:
    selector: {matchLabels: {app: loom}}
    template:
        metadata: {labels: {app: loom}}
        spec:
            serviceAccount: loom
            containers:
                - name: manager
                  image: registry.example.com/loom:2.0.0
                  args: [--leader-elect]
                  volumeMounts:
                      - {name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs}
                      - {name: config, mountPath: /etc/loom}
            volumes:
                - name: cert
                  secret: {secretName: loom-cert, optional: true, defaultMode: 0440}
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
webhooks:
    - name: threads.loom.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig:
          caBundle: Cg==  # filled in at run time
          service: {name: loom-webhook, namespace: loom}
