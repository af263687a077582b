{{template "webhook.yaml" .}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: certgen
  namespace: {{.Namespace}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{.Namespace}}-certgen
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{.Namespace}}-certgen
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{.Namespace}}-certgen}
subjects:
  - {kind: ServiceAccount, name: certgen, namespace: {{.Namespace}}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: make-pair
  namespace: {{.Namespace}}
spec:
  template:
    spec:
      serviceAccountName: certgen
      restartPolicy: OnFailure
      containers:
        - name: create
          image: registry.example.com/certgen:1.0.0
          args:
            - create
            - --namespace={{.Namespace}}
            - --secret-name=hook-pair
            - --host=hook.{{.Namespace}}.svc
            {{- if ne .CertName "cert"}}
            - --cert-name={{.CertName}}
            - --key-name={{.KeyName}}
            {{- end}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: publish-ca
  namespace: {{.Namespace}}
spec:
  template:
    spec:
      serviceAccountName: certgen
      restartPolicy: OnFailure
      containers:
        - name: patch
          image: registry.example.com/certgen:1.0.0
          args:
            - patch
            - --namespace={{.Namespace}}
            - --secret-name=hook-pair
            - --webhook-name={{.Namespace}}
            - --patch-mutating=false
