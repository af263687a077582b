- container: {image: "azure/workload-identity/webhook:v1.6.0", args: [--log-level=info]}
  mount: /certs
  rotates: true
  placeholder: true
  has: {container/args/1: --disable-cert-rotation}
  opens: {/certs/tls.key: tls.key}
