- container: {image: "k-cloud-labs/kinitiras-webhook:v0.2.8"}
  rotates: true
  left: no switch to stop that as of 0.2.8
