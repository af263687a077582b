name: External Secrets Operator
match:
- {image: external-secrets, flags: [dns-name]}
reloads: true
minValidity: 2160h
sources:
- "validity: external-secrets/external-secrets v2.9.0 cmd/controller/webhook.go"
