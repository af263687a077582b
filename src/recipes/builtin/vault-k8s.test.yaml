- container:
    image: hashicorp/vault-k8s:1.7.6
    args: [agent-inject, "2>&1"]
    env: [{name: AGENT_INJECT_TLS_AUTO, value: shop}]
  rotates: true
  objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: vault-injector-certs, namespace: shop}}
  has:
    container/env/0: {name: AGENT_INJECT_TLS_CERT_FILE, value: /etc/webhook/certs/tls.crt}
    Secret/vault-injector-certs: null
  opens: {/etc/webhook/certs/tls.key: tls.key}
