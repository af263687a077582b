apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: library
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    path: examples/conversion-webhook
    plugin:
      name: certwire
  destination:
    server: https://kubernetes.default.svc
    namespace: library
