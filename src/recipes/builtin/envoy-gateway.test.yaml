- &gateway
  container: {image: "envoyproxy/gateway:v1.9.0", args: [server]}
  mount: /certs
  jobs: {certgen: {image: "envoyproxy/gateway:v1.9.0", command: [envoy-gateway, certgen]}}
  left: must also sign the Secrets envoy and envoy-rate-limit
- <<: *gateway
  config: {services: &agreed [{name: shop/hook, secretName: hook-cert}]}
  left: null
  opens: {/certs/tls.crt: tls.crt, /certs/ca.crt: ca.crt}
  has:
    Job/certgen/kind: Job
    Certificate/hook-tls/spec/dnsNames/2: hook
    Certificate/envoy-tls/spec/secretName: envoy
    Certificate/envoy-tls/spec/dnsNames: ["*.shop"]
    Certificate/envoy-tls/spec/issuerRef/name: hook-ca
    Certificate/envoy-rate-limit-tls/spec/usages: [digital signature, key encipherment, server auth, client auth]
- <<: *gateway
  jobs: {certgen: {image: "envoyproxy/gateway:v1.9.0", command: [envoy-gateway, certgen, --overwrite]}}
  config: {services: *agreed}
  left: does not know `--overwrite`
- <<: *gateway
  config: {services: *agreed, issuerRef: {name: corp}}
  left: must be a private one
