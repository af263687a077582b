- container: {image: "hybridnetdev/hybridnet:v0.8.8", command: [/hybridnet/hybridnet-webhook]}
  rotates: true
  opens: {/tmp/k8s-webhook-server/serving-certs/tls.key: tls.key}
