- container: {image: "aibrix/controller-manager:v0.7.0"}
  rotates: true
  left: no switch to stop that as of 0.7.0
