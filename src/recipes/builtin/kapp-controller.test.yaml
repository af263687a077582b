- container: {image: "carvel-dev/kapp-controller:v0.53.1"}
  rotates: true
  left: no switch to stop that as of 0.53.1
