- container: {image: "cloudnative-pg:1.30.0"}
  mount: /run/secrets/cnpg.io/webhook
  rotates: true
  placeholder: true
  has: {container/env: [{name: WEBHOOK_CERT_DIR, value: /run/secrets/cnpg.io/webhook}]}
  opens: {/run/secrets/cnpg.io/webhook/apiserver.key: tls.key}
