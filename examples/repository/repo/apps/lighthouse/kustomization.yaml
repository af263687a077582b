helmCharts:
  - name: ferry
    repo: http://127.0.0.1:8879
    version: 1.0.0
    releaseName: lighthouse
    namespace: coast
