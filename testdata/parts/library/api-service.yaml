apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.shelves.example.org
  annotations:
    cert-manager.io/inject-ca-from: library/serving
spec:
  service: {namespace: library, name: desk}
  group: shelves.example.org
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 10
