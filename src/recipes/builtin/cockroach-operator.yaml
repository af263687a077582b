name: CockroachDB operator
match:
- image: cockroach-operator
since: 2.5.0
readAt: 2.18.3
certFile: /tmp/k8s-webhook-server/serving-certs/tls.crt
keyFile: /tmp/k8s-webhook-server/serving-certs/tls.key
switch:
  args: [-skip-webhook-config]
sources:
- "switch, files: cockroachdb/cockroach-operator v2.5.0 and v2.18.3 cmd/cockroach-operator/main.go"
