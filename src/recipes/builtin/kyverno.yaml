name: Kyverno
match:
- {image: kyverno, flags: [tlsSecretName]}
- {image: cleanup-controller, flags: [tlsSecretName, caSecretName]}
since: 1.19.0
readAt: 1.19.0
servicePort: 443
secretFlag: tlsSecretName
caSecretFlag: caSecretName
ownCa: {commonName: "*.kyverno.svc", rsaSize: 2048}
switch:
  args: [--disableCertManagerController=true]
sources:
- "switch: kyverno/kyverno v1.19.0 cmd/kyverno/main.go and cmd/cleanup-controller/main.go"
- "Secrets: kyverno/kyverno v1.19.0 pkg/tls/reader.go"
- "own CA: kyverno/kyverno v1.19.0 pkg/tls/keypair.go"
