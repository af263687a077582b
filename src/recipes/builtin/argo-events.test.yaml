- container: {image: "argoproj/argo-events:v1.9.11", args: [webhook-service]}
  rotates: true
  left: no switch to stop that as of 1.9.11
