- container: {image: "grove-operator:v0.1.0"}
  mount: /etc/grove-operator/webhook-certs
  rotates: true
  placeholder: true
  files: {config.yaml: "kind: OperatorConfiguration\nserver: {webhooks: {certProvisionMode: auto}}\n"}
  has: {ConfigMap/config/data/config.yaml: "kind: OperatorConfiguration\nserver: {webhooks: {certProvisionMode: manual}}\n"}
