name: Emissary-ingress
match:
- command: [apiext, emissary-apiext]
readAt: 3.10.0
leave: apiext signs its own certificates with a CA that it reads, and certwire issues only leaves
sources:
- "emissary-ingress/emissary v3.10.0 cmd/apiext/main.go and pkg/apiext/certutils/certutils.go"
