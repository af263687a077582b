- &metallb
  container: {image: "metallb/controller:v0.16.1", args: [--cert-dir=/unused]}
  mount: /tmp/k8s-webhook-server/serving-certs
  rotates: true
  placeholder: true
  has: {container/args/1: --disable-cert-rotation, container/volumeMounts/1: null}
- <<: *metallb
  container: {image: "bitnami/metallb-controller:0.15.2-debian-12-r7", args: [--port=7472]}
