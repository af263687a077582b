- container: {image: poddefaults-webhook}
  mount: /etc/webhook/certs
  opens: {/etc/webhook/certs/key.pem: tls.key}
