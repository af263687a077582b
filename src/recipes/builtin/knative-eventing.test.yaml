- container: {image: "knative.dev/eventing/cmd/webhook"}
  rotates: true
  left: no switch to stop that as of 1.22.2
