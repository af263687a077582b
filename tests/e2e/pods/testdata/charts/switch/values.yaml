podAnnotations: {}
certManager:
  enabled: false
