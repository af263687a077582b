name: MariaDB operator
match:
- {image: mariadb-operator, command: [webhook], flags: [ca-cert-path]}
since: 0.0.23
readAt: 26.6.0
certFile: /tmp/k8s-webhook-server/serving-certs/tls.crt
keyFile: /tmp/k8s-webhook-server/serving-certs/tls.key
privateKey: {encoding: PKCS1}
switch:
  # It exits unless its certificate chains to this file.
  args: ["--ca-cert-path=${CERT_DIR}/ca.crt"]
obsoleteMounts: [/tmp/k8s-webhook-server/certificate-authority]
bootstrap:
- {image: mariadb-operator, command: [cert-controller]}
sources:
- "files, CA: mariadb-operator/mariadb-operator v0.0.23 and v26.6.0 cmd/controller/webhook.go"
- "key: mariadb-operator/mariadb-operator v26.6.0 pkg/pki/private_key.go"
