name: Elastic Cloud on Kubernetes
match:
- image: eck-operator
since: 1.0.0
readAt: 3.5.0
switch:
  args: [--manage-webhook-certs=false]
sources:
- "switch: elastic/cloud-on-k8s 1.0.0 to v3.5.0 cmd/manager/ and pkg/controller/common/operator/flags.go"
