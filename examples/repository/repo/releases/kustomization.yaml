namespace: docks
resources:
  - charts.yaml
  - ferry.yaml
  - harbour.yaml
configMapGenerator:
  - name: harbour-values
    literals: ["values.yaml=replicas: 2"]
    options: {disableNameSuffixHash: true}
