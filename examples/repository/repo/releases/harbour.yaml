apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: harbour
spec:
  interval: 1h
  chart:
    spec:
      chart: harbour
      version: 2.x # any minor release
      sourceRef: {kind: HelmRepository, name: vendor}
  valuesFrom:
    - {kind: ConfigMap, name: harbour-values}
