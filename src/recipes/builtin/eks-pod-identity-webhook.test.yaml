- container: {image: IMAGE, args: [--in-cluster, --tls-secret=x, --annotation-prefix=y]}
  rotates: true
  has:
    container/args/0: --in-cluster=false
    container/args/3: --tls-cert=/etc/webhook/certs/tls.crt
  opens: {/etc/webhook/certs/tls.crt: tls.crt}
