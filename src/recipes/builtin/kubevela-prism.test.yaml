- container: {image: "oamdev/vela-prism:v1.7.0", args: [--tls-cert-file=/tls/tls.crt, --tls-private-key-file=/tls/tls.key]}
  mount: /tls
  jobs: {patch: {image: oamdev/cluster-gateway, command: [/patch], args: [--secret-name=hook-cert]}}
  has: {Job/patch: null}
