- container: {image: "spiffe/spire-controller-manager:0.6.6"}
  rotates: true
  left: has SPIRE mint
