# A controller-runtime webhook. Its pair is inline, or made by certgen Jobs.
apiVersion: v1
kind: Namespace
metadata:
  name: {{.Namespace}}
---
apiVersion: v1
kind: Service
metadata:
  name: hook
  namespace: {{.Namespace}}
spec:
  selector: {app: hook}
  ports:
    - {port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hook
  namespace: {{.Namespace}}
spec:
  replicas: 2
  selector:
    matchLabels: {app: hook}
  template:
    metadata:
      labels: {app: hook, version: 1.0.0}
    spec:
      containers:
        - name: server
          image: registry.example.com/hook:1.0.0
          args:
            - --tls-cert-file=/pair/{{.CertName}}
            - --tls-private-key-file=/pair/{{.KeyName}}
          ports:
            - {name: https, containerPort: 9443}
          readinessProbe:
            tcpSocket: {port: https}
          volumeMounts:
            - {name: pair, mountPath: /pair, readOnly: true}
      volumes:
        - name: pair
          secret: {secretName: hook-pair}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{.Namespace}}
webhooks:
  - name: validate.{{.Namespace}}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    objectSelector:
      matchLabels: {probe: {{.Namespace}}}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE]
    clientConfig:
      service: {name: hook, namespace: {{.Namespace}}, path: /validate}
      {{- if .CA.Cert}}
      caBundle: {{base64 .CA.Cert}}
      {{- end}}
