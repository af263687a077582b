# One consumer of each kind. Each webhook selects only its own probe.
{{- define "injection"}}
{{- if .Has "self-signed"}}
  annotations:
    cert-manager.io/inject-ca-from: {{.Namespace}}/hook
{{- end}}
{{- end}}
{{- range $kind, $path := .WebhookPaths}}
apiVersion: admissionregistration.k8s.io/v1
kind: {{$kind}}
metadata:
  name: {{$.Namespace}}
  {{- template "injection" $}}
webhooks:
  - name: {{$path}}.{{$.Namespace}}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    objectSelector:
      matchLabels:
        {{$path}}: {{$.Namespace}}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE]
    clientConfig:
      service: {name: hook, namespace: {{$.Namespace}}, path: /{{$path}}}
      {{- if $.Has "inline"}}
      caBundle: {{base64 $.CA.Cert}}
      {{- end}}
---
{{- end}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pebbles.{{.Namespace}}.example.com
  {{- template "injection" .}}
spec:
  group: {{.Namespace}}.example.com
  names: {kind: Pebble, plural: pebbles}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {name: hook, namespace: {{.Namespace}}, path: /convert}
        {{- if .Has "inline"}}
        caBundle: {{base64 .CA.Cert}}
        {{- end}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.api.{{.Namespace}}.example.com
  {{- template "injection" .}}
spec:
  group: api.{{.Namespace}}.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {name: hook, namespace: {{.Namespace}}}
  {{- if .Has "inline"}}
  caBundle: {{base64 .CA.Cert}}
  {{- end}}
