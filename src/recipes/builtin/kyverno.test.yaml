- &kyverno
  container: {image: "kyverno/kyverno:v1.19.0", args: [--tlsSecretName=pair, --caSecretName=root]}
  rotates: true
  registersItself: true
  has:
    container/args/2: --disableCertManagerController=true
    Certificate/hook-tls/spec/secretName: pair
    Certificate/hook-ca/spec/secretName: root
- <<: *kyverno
  config: {provider: offline}
  has: {Secret/pair/kind: Secret, Secret/root/kind: Secret}
- <<: *kyverno
  config: {issuerRef: {name: corp}}
  left: only a private CA
  has: {}
- <<: *kyverno
  container: {image: "kyverno/kyverno:v1.19.0", args: [--tlsSecretName=pair, --caSecretName=root, --tlsKeyAlgorithm=Ed25519]}
  config: &adopt {services: [{name: shop/hook, adoptCa: true}]}
  has: {Certificate/hook-ca/spec/privateKey: {algorithm: Ed25519, rotationPolicy: Never}}
- <<: *kyverno
  container: {image: "kyverno/kyverno:v1.19.0", args: [--tlsSecretName=pair, --caSecretName=root, --tlsKeyAlgorithm=ecdsa]}
  config: *adopt
  has: {Certificate/hook-ca/spec/privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}}
- <<: *kyverno
  container: {image: "kyverno/kyverno:v1.19.0", args: [--tlsSecretName=pair, --caSecretName=root, --tlsKeyAlgorithm=$(KEY)]}
  config: *adopt
  left: what type of key
  has: {}
- &keeper
  container: {image: "kyverno/kyverno:v1.13.0", args: [--tlsSecretName=pair, --caSecretName=root]}
  rotates: true
  registersItself: true
  says: before you upgrade it to 1.19
  has:
    container/args/2: null
    Certificate/hook-ca/spec/commonName: "*.kyverno.svc"
    Certificate/hook-ca/spec/privateKey: {algorithm: RSA, size: 2048, rotationPolicy: Never}
    Certificate/hook-tls/spec/privateKey/algorithm: RSA
- <<: *keeper
  container: {image: "kyverno/kyverno:latest", args: [--tlsSecretName=pair, --caSecretName=root]}
- container: {image: "kyverno/kyverno:v1.13.0", args: [--tlsSecretName=pair, --caSecretName=root]}
  rotates: true
  registersItself: true
  config: {certificate: {privateKey: {encoding: PKCS8}}}
  left: reads only RSA keys in PKCS1
