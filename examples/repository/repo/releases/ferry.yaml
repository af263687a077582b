# This chart makes up a new CA at each upgrade, and has no values for cert-manager.
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: ferry
spec:
  interval: 1h
  chart:
    spec:
      chart: ./charts/ferry
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
