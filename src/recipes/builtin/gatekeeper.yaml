name: Gatekeeper
match:
- image: openpolicyagent/gatekeeper
- image: open-policy-agent/gatekeeper
since: 3.1.0
certFile: /certs/tls.crt
keyFile: /certs/tls.key
# The pair is also its client certificate towards external data providers.
usages: [client auth]
reloads: true
switch:
  args: [--disable-cert-rotation]
sources:
- "all: open-policy-agent/gatekeeper v3.23.0 main.go"
