apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: bakery
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  dependsOn:
    - name: cert-manager
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/bakery
---
# Comes from its vendor's repository, which also ships an overlay for cert-manager.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: ledger
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  dependsOn:
    - name: cert-manager
  sourceRef: {kind: GitRepository, name: ledger}
  path: ./deploy/standalone
