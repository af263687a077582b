podAnnotations: {}
certManager:
  enabled: false
  secretName: hook-issued
