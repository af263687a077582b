{{ include "server" (dict "root" . "folder" "/pair" "certName" "cert" "keyName" "key") }}
{{- $name := printf "%s-certgen" .Release.Namespace }}
{{- $always := "pre-install,pre-upgrade,post-install,post-upgrade" }}
{{- define "hook" }}
  annotations:
    helm.sh/hook: {{ . }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  {{- include "hook" $always }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "hook" $always }}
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
  name: {{ $name }}
  {{- include "hook" $always }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
{{- range $step, $hook := dict "create" "pre-install,pre-upgrade" "patch" "post-install,post-upgrade" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ $step }}
  {{- include "hook" $hook }}
spec:
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: OnFailure
      containers:
        - name: {{ $step }}
          image: registry.example.com/certgen:1.0.0
          args:
            - {{ $step }}
            - --namespace={{ $.Release.Namespace }}
            - --secret-name=hook-pair
            {{- if eq $step "create" }}
            - --host=hook.{{ $.Release.Namespace }}.svc
            {{- else }}
            - --webhook-name={{ include "configuration" $ }}
            - --patch-mutating=false
            {{- end }}
{{- end }}
