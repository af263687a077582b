- container: {image: "eck/eck-operator:3.5.0", args: [manager]}
  mount: /tmp/k8s-webhook-server/serving-certs
  rotates: true
  placeholder: true
  has: {container/args: [manager, --manage-webhook-certs=false]}
