- container: {image: "kubewarden/kubewarden-controller:v1.35.0"}
  rotates: true
  left: no switch to stop that as of 1.35.0
