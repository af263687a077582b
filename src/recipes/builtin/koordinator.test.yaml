- container: {image: "koordinator-sh/koord-manager:v1.8.0"}
  rotates: true
  left: no switch to stop that as of 1.8.0
