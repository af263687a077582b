name: Envoy Gateway
match:
- image: envoyproxy/gateway
programs: [envoy-gateway, server]
readAt: 1.9.0
certFile: /certs/tls.crt
keyFile: /certs/tls.key
caFile: /certs/ca.crt
keepsSecretName: true
reloads: true
# Its proxies call it by the first of these names.
dnsNames: ["${SERVICE}", "${SERVICE}.${NAMESPACE}"]
furtherSecrets:
- {name: envoy, dnsNames: ["*.${NAMESPACE}"]}
- {name: envoy-rate-limit, dnsNames: ["*.${NAMESPACE}"]}
bootstrap:
# It also makes the Secret for OIDC. With --overwrite it would replace the three pairs.
- image: envoyproxy/gateway
  command: [certgen]
  allows: [envoy-gateway, --disable-topology-injector]
  stays: true
caution: on a live cluster, proxies cannot reconnect to it until its pods and theirs have the new Secrets
sources:
- "Secrets, names: envoyproxy/gateway v1.9.0 site/content/en/latest/install/custom-cert.md and internal/crypto/certgen.go"
- "Job: envoyproxy/gateway v1.9.0 internal/cmd/certgen.go and internal/provider/kubernetes/secrets.go"
- "reloading: envoyproxy/gateway v1.9.0 internal/crypto/cert_load.go"
