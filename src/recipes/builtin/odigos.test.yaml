- container: {image: "odigos-instrumentor:v1.35.1"}
  rotates: true
  left: no switch to stop that as of 1.35.1
