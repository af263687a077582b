- container: {image: knative.dev/net-istio/cmd/webhook}
  rotates: true
  left: no switch to stop that as of 1.22.0
