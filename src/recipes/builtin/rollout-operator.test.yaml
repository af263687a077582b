- container: {image: "grafana/rollout-operator:v0.38.1", args: [-server-tls.enabled=true]}
  rotates: true
  has:
    container/args/2: -webhooks.update-ca-bundle=false
    container/args/3: -server-tls.cert-file=/etc/rollout-operator-tls/tls.crt
  opens: {/etc/rollout-operator-tls/tls.crt: tls.crt}
