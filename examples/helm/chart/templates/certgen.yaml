{{- range $step, $hook := dict "create" "pre-install" "patch" "post-install" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-certgen-{{ $step }}
  annotations:
    helm.sh/hook: {{ $hook }}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: {{ $step }}
          image: registry.example.com/tools/certgen:1.0.0
          args:
            - {{ $step }}
            - --namespace={{ $.Release.Namespace }}
            - --secret-name={{ $.Release.Name }}-cert
            {{- if eq $step "create" }}
            - --host={{ $.Release.Name }}.{{ $.Release.Namespace }}.svc
            {{- else }}
            - --webhook-name={{ $.Release.Name }}
            {{- end }}
{{- end }}
