name: Azure Workload Identity
match:
- image: workload-identity/webhook
since: 0.3.0
readAt: 1.6.0
certFile: /certs/tls.crt
keyFile: /certs/tls.key
switch:
  args: [--disable-cert-rotation]
rotatorVerbs:
  mutatingwebhookconfigurations: [update]
sources:
- "switch, files: Azure/azure-workload-identity v0.3.0 to v1.6.0 cmd/webhook/main.go"
- "rights: Azure/azure-workload-identity 04d01a2 pkg/webhook/webhook.go"
