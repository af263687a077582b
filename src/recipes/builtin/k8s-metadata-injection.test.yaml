- container: {image: "k8s-metadata-injection:1.4.0"}
  mount: /etc/tls-key-cert-pair
  opens: {/etc/tls-key-cert-pair/tls.key: tls.key}
