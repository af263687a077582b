- container: {image: "openkruise/kruise-rollout:v0.6.2"}
  rotates: true
  left: no switch to stop that as of 0.6.2
