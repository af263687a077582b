name: CloudNativePG
match:
- image: cloudnative-pg
since: 1.2.0
readAt: 1.30.0
# The switch also changes the file names.
certFile: /run/secrets/cnpg.io/webhook/apiserver.crt
keyFile: /run/secrets/cnpg.io/webhook/apiserver.key
reloads: true
switch:
  env: {WEBHOOK_CERT_DIR: "${CERT_DIR}"}
sources:
- "switch, files: cloudnative-pg/cloudnative-pg v1.30.0 internal/cmd/manager/controller/controller.go"
