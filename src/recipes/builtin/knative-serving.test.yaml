- container: {image: "knative.dev/serving/cmd/webhook"}
  rotates: true
  left: no switch to stop that as of 1.21.1
