- container: {image: "sigstore/policy-controller/policy-controller:v0.15.1"}
  rotates: true
  left: no switch to stop that as of 0.15.1
