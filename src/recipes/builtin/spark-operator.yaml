name: Spark Operator
# Only the versions that have a bootstrap Job; later ones make their own certificate and stay as they are.
match:
- {image: spark-operator, flags: [webhook-svc-name]}
servicePort: 443
certFile: /etc/webhook-certs/server-cert.pem
keyFile: /etc/webhook-certs/server-key.pem
caFile: /etc/webhook-certs/ca-cert.pem
reloads: true
bootstrap:
# gencerts.sh, which shares the operator's account, so its rights do not show what it does.
- {image: spark-operator, flags: ["n", s, r, p]}
sources:
- "bootstrap: kubeflow/spark-operator v1beta2-1.3.8-3.1.1 hack/gencerts.sh"
- "files: kubeflow/spark-operator v1beta2-1.0.0-2.4.4 to v1beta2-1.5.0-3.5.0 pkg/webhook/webhook.go"
