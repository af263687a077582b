- container: {image: "jobset/jobset:v0.12.0", args: [--enable-cert-rotation]}
  mount: /tmp/k8s-webhook-server/serving-certs
  rotates: true
  placeholder: true
  config: {rbac: trim}
  has: {ClusterRole/hook/rules/0/verbs: [get, create], ClusterRole/hook/rules/1/verbs: [get]}
