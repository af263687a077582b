apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: loans
  annotations:
    cert-manager.io/inject-ca-from: library/serving
webhooks:
- name: loans.example.org
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig:
    service: {namespace: library, name: desk}
  rules:
  - {apiGroups: [example.org], resources: [loans], apiVersions: [v1], operations: [CREATE]}
