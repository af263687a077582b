- container: &server {image: "external-secrets:v2.9.0", args: [--dns-name=hook.shop.svc, --cert-dir=/tls]}
  mount: /tls
  jobs:
    cert-controller: {image: external-secrets, args: [--crd-requeue-interval=5m, --secret-name=hook-cert]}
  has: {Job/cert-controller: null}
- container: *server
  mount: /tls
  config: {certificate: {duration: 2160h}}
  left: less than 2160h
