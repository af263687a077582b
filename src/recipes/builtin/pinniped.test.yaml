- container: {image: "pinniped-server:v0.39.0", command: [pinniped-concierge]}
  rotates: true
  left: no switch to stop that as of 0.39.0
