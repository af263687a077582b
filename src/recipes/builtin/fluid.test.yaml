- container: {image: "fluidcloudnative/fluid-webhook:v1.0.8"}
  rotates: true
  left: no switch to stop that as of 1.0.8
