- container: {image: "oamdev/cluster-gateway:v1.9.1", args: [--tls-cert-file=/tls/tls.crt, --tls-private-key-file=/tls/tls.key]}
  mount: /tls
  jobs: {patch: {image: oamdev/cluster-gateway, command: [/patch], args: [--secret-name=hook-cert]}}
  has: {Job/patch: null}
