- container: {image: "tektoncd/triggers/cmd/webhook:v0.37.0"}
  rotates: true
  left: no switch to stop that as of 0.37.0
