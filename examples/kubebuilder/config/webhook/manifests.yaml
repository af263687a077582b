apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: defaults
webhooks:
  - name: mutate.trees.orchard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service:
        name: webhook-service
        namespace: system
        path: /mutate
    rules:
      - apiGroups: [orchard.example.com]
        apiVersions: [v1]
        resources: [trees]
        operations: [CREATE, UPDATE]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: checks
webhooks:
  - name: validate.trees.orchard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service:
        name: webhook-service
        namespace: system
        path: /validate
    rules:
      - apiGroups: [orchard.example.com]
        apiVersions: [v1]
        resources: [trees]
        operations: [CREATE, UPDATE]
