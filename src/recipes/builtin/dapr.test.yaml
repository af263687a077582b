- container: {image: "daprio/injector:1.18.3"}
  rotates: true
  left: Dapr's own CA
