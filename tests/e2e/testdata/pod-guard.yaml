# A webhook that must admit every pod, its own among them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{.Namespace}}
webhooks:
  - name: pods.{{.Namespace}}.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    clientConfig:
      service: {name: hook, namespace: {{.Namespace}}}
