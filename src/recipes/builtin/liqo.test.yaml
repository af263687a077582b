- container: {image: "ghcr.io/liqotech/webhook:v1.2.0", args: [--secret-name, hook-cert, --webhook-port=9443]}
  rotates: true
  placeholder: true
  has: {container/args: [--webhook-port=9443], Secret/hook-cert: null}
  opens: {/tmp/k8s-webhook-server/serving-certs/tls.crt: tls.crt}
