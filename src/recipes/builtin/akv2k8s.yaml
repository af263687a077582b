name: Azure Key Vault to Kubernetes
match:
- image: azure-keyvault-webhook
readAt: 1.8.0
leave: the injector signs client certificates for pods with the key of its own CA
sources:
- "SparebankenVest/azure-key-vault-to-kubernetes 1.8.0 cmd/azure-keyvault-secrets-webhook/auth/auth.go"
