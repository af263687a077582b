# An aggregated API whose certificate nobody checks.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.api.{{.Namespace}}.example.com
spec:
  group: api.{{.Namespace}}.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {name: hook, namespace: {{.Namespace}}}
