name: External Secrets Operator
match:
- {image: external-secrets, flags: [dns-name]}
readAt: 2.9.0
reloads: true
minValidity: 2160h
bootstrap:
# Its role names CRDs that are often installed apart, but all it writes to them is this server's CA.
- {image: external-secrets, flags: [crd-requeue-interval, secret-name]}
sources:
- "bootstrap: external-secrets/external-secrets 04cceab cmd/controller/certcontroller.go"
- "validity: external-secrets/external-secrets v2.9.0 cmd/controller/webhook.go"
