- container: {image: "varmor/varmor:v0.10.3"}
  rotates: true
  left: no switch to stop that as of 0.10.3
