apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec:
  recipes:
  - name: Loom
    match:
    - image: loom
    since: 2.0.0
    certFile: /tmp/k8s-webhook-server/serving-certs/tls.crt
    keyFile: /tmp/k8s-webhook-server/serving-certs/tls.key
    reloads: true
    switch:
      args: [--self-signed=false]
    dnsNames: ["${SERVICE}.loom.example.com"]
