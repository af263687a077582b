{{- $home := "flux-system"}}
{{- if not .Release.CreatesNamespace}}{{$home = .Namespace -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{.Namespace}}
---
{{end -}}
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: {{.Namespace}}
  namespace: {{$home}}
spec:
  url: {{.URL}}
  interval: 10m
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: {{.Namespace}}
  namespace: {{$home}}
spec:
  interval: 10m
  chart:
    spec:
      chart: shop
      version: 1.0.0
      sourceRef: {kind: HelmRepository, name: {{.Namespace}}}
  {{- if .Release.CreatesNamespace}}
  targetNamespace: {{.Namespace}}
  install:
    createNamespace: true
  {{- else if .Release.ClientSide}}
  install:
    serverSideApply: false
  {{- end}}
  {{- with .Release.Values}}
  values: {{.}}
  {{- end}}
  {{- if .Release.DetectsDrift}}
  driftDetection:
    mode: enabled
  {{- end}}
