- container: {image: "crossplane/crossplane:v2.3.4"}
  rotates: true
  left: no switch to stop that as of 2.3.4
