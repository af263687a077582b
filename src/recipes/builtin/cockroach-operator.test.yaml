- container: {image: "cockroachdb/cockroach-operator:v2.18.3", args: [-zap-log-level, info]}
  rotates: true
  has: {container/args: [-skip-webhook-config, -zap-log-level, info]}
  opens: {/tmp/k8s-webhook-server/serving-certs/tls.crt: tls.crt}
