{{/* Renders the Secret with the entries in .data, after it has put a new pair there if there were none. */}}
{{- define "pair" }}
{{- if not .data }}
{{- $host := printf "hook.%s.svc" .root.Release.Namespace }}
{{- $ca := genCA "shop" 3650 }}
{{- $leaf := genSignedCert $host nil (list $host) 3650 $ca }}
{{- $_ := set . "data" (dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key)) }}
{{- end }}
{{- $_ := set . "bundle" (get .data "ca.crt") }}
---
apiVersion: v1
kind: Secret
metadata:
  name: hook-pair
type: kubernetes.io/tls
data:
  {{- toYaml .data | nindent 2 }}
{{- end }}
