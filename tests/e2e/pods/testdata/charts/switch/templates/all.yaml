{{- /* The pair is in controller-runtime's default folder, which tells certwire that the server reloads it. */}}
{{- $shared := dict "root" . "podAnnotations" .Values.podAnnotations }}
{{- if .Values.certManager.enabled }}
{{- $_ := set $shared "secretName" .Values.certManager.secretName }}
{{- $_ := set $shared "annotations" (dict "cert-manager.io/inject-ca-from" (printf "%s/hook" .Release.Namespace)) }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: root
spec:
  isCA: true
  commonName: shop root
  secretName: root
  duration: 87600h
  renewBefore: 26280h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: root
spec:
  ca: {secretName: root}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: hook
spec:
  dnsNames: [hook.{{ .Release.Namespace }}.svc]
  secretName: {{ .Values.certManager.secretName }}
  issuerRef: {name: root}
{{- else }}
{{ include "pair" (set $shared "data" (lookup "v1" "Secret" .Release.Namespace "hook-pair").data) }}
{{- end }}
{{ include "server" $shared }}
