{{/* Each version rolls the pods, and 2.0.0 renames the webhook configuration. */}}
{{- define "server" }}
{{- $namespace := .root.Release.Namespace }}
---
apiVersion: v1
kind: Service
metadata:
  name: hook
spec:
  selector: {app: hook}
  ports:
    - {port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hook
spec:
  replicas: 2
  selector:
    matchLabels: {app: hook}
  template:
    metadata:
      labels: {app: hook, version: {{ .root.Chart.Version }}}
      {{- with .podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      containers:
        - name: server
          image: registry.example.com/hook:1.0.0
          {{- if .folder }}
          args:
            - --tls-cert-file={{ .folder }}/{{ .certName | default "tls.crt" }}
            - --tls-private-key-file={{ .folder }}/{{ .keyName | default "tls.key" }}
          {{- end }}
          ports:
            - {name: https, containerPort: 9443}
          readinessProbe: {tcpSocket: {port: https}, periodSeconds: 1, timeoutSeconds: 10}
          lifecycle: {preStop: {sleep: {seconds: 2}}}
          volumeMounts:
            - {name: pair, mountPath: {{ .folder | default "/tmp/k8s-webhook-server/serving-certs" }}, readOnly: true}
      volumes:
        - name: pair
          secret: {secretName: {{ .secretName | default "hook-pair" }}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "configuration" .root }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
webhooks:
  - name: validate.{{ $namespace }}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 30
    objectSelector:
      matchLabels: {probe: {{ $namespace }}}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE]
    clientConfig:
      service: {name: hook, namespace: {{ $namespace }}, path: /validate}
      {{- with .bundle }}
      caBundle: {{ . }}
      {{- end }}
{{- end }}

{{- define "configuration" }}
{{- .Release.Namespace }}{{ if semverCompare ">=2.0.0" .Chart.Version }}-renamed{{ end }}
{{- end }}
