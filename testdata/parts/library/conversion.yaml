apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: loans.example.org
  annotations:
    cert-manager.io/inject-ca-from: library/serving
spec:
  group: example.org
  names: {plural: loans, kind: Loan}
  scope: Namespaced
  versions:
  - {name: v1, served: true, storage: true}
  - {name: v2, served: true, storage: false}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig:
        service: {namespace: library, name: desk}
