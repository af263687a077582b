- container: {image: "metallb/frr-k8s:v0.0.25", command: [/statuscleaner], args: [--log-level=info]}
  mount: /tmp/k8s-webhook-server/serving-certs
  rotates: true
  placeholder: true
  has: {container/args/1: --disable-cert-rotation}
