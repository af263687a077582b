- container: {image: "longhornio/longhorn-manager:v1.12.1"}
  rotates: true
  left: no switch to stop that as of 1.12.1
