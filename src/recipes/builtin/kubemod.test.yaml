- container: {image: "kubemod/kubemod:v0.20.0"}
  mount: /tmp/k8s-webhook-server/serving-certs
  jobs: {renew: {image: kubemod/kubemod-crt, command: [/bin/sh, -c, ./cert-renew.sh]}}
  has: {Job/renew: null}
