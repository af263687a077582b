- container: {image: "volcano-sh/kthena-controller-manager:v1.0.0"}
  mount: /etc/tls
  rotates: true
  placeholder: true
  opens: {/etc/tls/tls.crt: tls.crt}
