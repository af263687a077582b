# A deployer that has a certificate signed through the CSR API. It may create its webhook configuration but not mend it.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{.Namespace}}
webhooks:
  - name: mutate.{{.Namespace}}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    rules:
      - apiGroups: [{{.Namespace}}.example.com]
        apiVersions: [v1]
        resources: [pebbles]
        operations: [CREATE]
    clientConfig:
      service: {name: hook, namespace: {{.Namespace}}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployer
  namespace: {{.Namespace}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: deployer
  namespace: {{.Namespace}}
spec:
  template:
    spec:
      serviceAccountName: deployer
      restartPolicy: Never
      containers:
        - name: deploy
          image: registry.example.com/deployer:1.0.0
          args:
            - --service=hook
            - --secret=hook-pair
            - --webhook={{.Namespace}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{.Namespace}}-setup
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [create, get]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, get]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests, certificatesigningrequests/approval]
    verbs: [create, get, update]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    verbs: [approve]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{.Namespace}}-setup
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{.Namespace}}-setup}
subjects:
  - {kind: ServiceAccount, name: deployer, namespace: {{.Namespace}}}
