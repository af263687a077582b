{{template "pair.yaml" .}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pebbles.{{.Namespace}}.example.com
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
        caBundle: {{base64 .CA.Cert}}
