- container: {image: "gcs-fuse-csi-driver-webhook:v1.24.4", args: [--cert-dir=/etc/tls-certs]}
  mount: /etc/tls-certs
  opens: {/etc/tls-certs/cert.pem: tls.crt}
