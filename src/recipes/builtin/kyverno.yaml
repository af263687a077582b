name: Kyverno
match:
- {image: kyverno, flags: [tlsSecretName]}
- {image: cleanup-controller, flags: [tlsSecretName, caSecretName]}
programs: [kyverno, cleanup-controller]
features:
- {flags: [maxGlobalContextEntries], since: 1.19.0}
- {flags: [disableCertManagerController], since: 1.19.0}
since: 1.19.0
readAt: 1.19.0
servicePort: 443
secretFlag: tlsSecretName
caSecretFlag: caSecretName
ownCa: {commonName: "*.kyverno.svc", rsaSize: 2048, algorithmFlag: tlsKeyAlgorithm}
switch:
  args: [--disableCertManagerController=true]
sources:
- "switch: kyverno/kyverno v1.19.0 cmd/kyverno/main.go and cmd/cleanup-controller/main.go"
- "Secrets: kyverno/kyverno v1.19.0 pkg/tls/reader.go"
- "own CA: kyverno/kyverno v1.19.0 pkg/tls/keypair.go"
- "features: kyverno/kyverno v1.18.2 and v1.19.0 cmd/kyverno/main.go and cmd/cleanup-controller/main.go"
---
# For earlier versions, and for an unknown one. It leaves Secrets that are valid, and it is never
# ready with keys that it cannot read.
name: Kyverno
match:
- {image: kyverno, flags: [tlsSecretName]}
- {image: cleanup-controller, flags: [tlsSecretName, caSecretName]}
programs: [kyverno, cleanup-controller]
readAt: 1.18.2
servicePort: 443
secretFlag: tlsSecretName
caSecretFlag: caSecretName
ownCa: {commonName: "*.kyverno.svc", rsaSize: 2048, algorithmFlag: tlsKeyAlgorithm}
keepsGivenPair: true
privateKey: {algorithm: RSA, encoding: PKCS1}
minValidity: 360h
caution: before you upgrade it to 1.19, set `adoptCa` to true under `services`, so that it keeps this CA
sources:
- "renewal: kyverno/kyverno v1.13.0 and v1.18.2 pkg/tls/renewer.go"
- "keys: kyverno/kyverno v1.11.0 to v1.18.2 pkg/tls/utils.go"
- "readiness: kyverno/kyverno v1.13.0 pkg/utils/runtime/utils.go"
