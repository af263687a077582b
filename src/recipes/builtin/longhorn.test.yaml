- &longhorn
  container: {image: "longhornio/longhorn-manager:v1.12.1", command: [longhorn-manager, -d, daemon]}
  rotates: true
  has:
    Certificate/hook-ca/spec/secretName: longhorn-webhook-ca
    Certificate/hook-ca/spec/commonName: longhorn-webhook-ca
    Certificate/hook-ca/spec/privateKey: {algorithm: RSA, size: 2048, encoding: PKCS8, rotationPolicy: Never}
    Certificate/hook-tls/spec/secretName: longhorn-webhook-tls
    Certificate/hook-tls/spec/secretTemplate: {annotations: {listener.cattle.io/static: "true"}}
    Certificate/hook-tls/spec/dnsNames/2: longhorn-conversion-webhook.shop.svc
- <<: *longhorn
  config: {certificate: {duration: 2160h}}
  left: less than 2160h
  has: {}
- <<: *longhorn
  config: {provider: offline}
  left: needs more than a pair
  has: {}
- <<: *longhorn
  config: {cutover: 1}
  left: one CA at a time
  has: {}
- container: {image: "longhornio/longhorn-manager:v1.11.2", command: [longhorn-manager, daemon]}
  rotates: true
  left: 1.11.3 or later
