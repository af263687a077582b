apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: museum
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: museum}
  source:
    repoURL: https://git.example.com/platform.git
    path: apps/museum
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: lighthouse
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: coast}
  source:
    repoURL: https://git.example.com/platform.git
    path: apps/lighthouse
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: marina
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: coast}
  sources:
    - repoURL: http://127.0.0.1:8879
      chart: harbour
      targetRevision: 2.1.0
      helm:
        valueFiles: [$values/apps/marina/values.yaml]
    - repoURL: https://git.example.com/platform.git
      ref: values
