- container: {image: "apache/doris:operator-latest", command: [/dorisoperator]}
  rotates: true
  left: no switch to stop that as of 26.0.0
