- container: {image: "envoyproxy/gateway:v1.9.0"}
  mount: /certs
  left: serves its proxies
