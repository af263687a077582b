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
