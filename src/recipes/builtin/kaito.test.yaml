- container: {image: "aks/kaito/workspace:0.12.0"}
  rotates: true
  left: no switch to stop that as of 0.12.0
