- container: {image: "dynatrace/dynatrace-operator:v1.10.2", args: [webhook-server]}
  rotates: true
  left: no switch to stop that as of 1.10.2
- container: {image: "dynatrace/dynatrace-operator:v1.10.2", args: [webhook-server, --certs-dir=/tmp/k8s-webhook-server/serving-certs]}
  rotates: true
  config: {services: [{name: shop/hook, args: []}]}
  left: writes to /tmp/k8s-webhook-server/serving-certs
