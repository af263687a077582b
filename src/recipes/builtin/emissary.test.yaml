- container: {image: "emissary:3.10.0", command: [apiext, emissary-apiext]}
  rotates: true
  left: issues only leaves
