name: Azure Workload Identity
match:
- image: workload-identity/webhook
since: 0.3.0
certFile: /certs/tls.crt
keyFile: /certs/tls.key
switch:
  args: [--disable-cert-rotation]
sources:
- "switch, files: Azure/azure-workload-identity v0.3.0 to v1.6.0 cmd/webhook/main.go"
