- container: {image: "katib-controller:v0.19.0"}
  mount: /tmp/cert
  rotates: true
  placeholder: true
  files: {config.yaml: "kind: KatibConfig\ninit:\n  certGenerator: {webhookServiceName: x}\n  port: 1\n"}
  has: {ConfigMap/config/data/config.yaml: "kind: KatibConfig\ninit:\n  port: 1\n"}
