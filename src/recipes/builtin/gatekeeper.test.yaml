- container: {image: "openpolicyagent/gatekeeper:v3.23.0", args: [--port=9443]}
  mount: /certs
  rotates: true
  placeholder: true
  has:
    container/args/1: --disable-cert-rotation
    Certificate/hook-tls/spec/usages/3: client auth
