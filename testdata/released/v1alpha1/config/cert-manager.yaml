apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec:
  mode: render
  provider: cert-manager
  namespace: bakery
  clusterDomain: cluster.example
  certManagerNamespace: certs
  issuerRef: {kind: ClusterIssuer, name: company, group: cert-manager.io}
  certificate: {duration: 2160h, renewBefore: 720h, algorithm: ECDSA}
  existing: harden
  bootstrap: remove
  keepCaBundle: true
  restartOnRenewal: true
  strict: false
  failOn: error
  services:
  - name: bakery/webhook
    dnsNames: [webhook.bakery.example.com]
    usages: [client auth]
  - name: mill/grinder
    skip: true
    container: server
    secretName: grinder-cert
    certFile: /tls/server.crt
    keyFile: /tls/server.key
    caFile: /tls/ca.crt
    args: [--self-signed=false]
    env: {ROTATE: "false", SELF_SIGNED: null}
    secretAccess: volume
  certificates:
  - name: oven-client
    namespace: bakery
    workload: Deployment/webhook
    container: server
    mountPath: /etc/oven
    commonName: baker
    dnsNames: [baker.example.com]
    usages: [client auth]
    issuerRef: {kind: Issuer, name: ovens}
  scope:
  - webhook: bakery
    excludeNamespaces: [kube-system]
  overlayPaths:
  - {from: env/plain, to: env/cert-manager, within: bakery}
  recipes:
  - name: Mill
    match:
    - {image: mill/grinder, flags: [grain]}
    since: 1.2.0
    leave: its operator makes the pods
    servicePort: 443
    certFile: /tls/server.crt
    keyFile: /tls/server.key
    caFile: /tls/ca.crt
    secretFlag: tls-secret
    caSecretFlag: ca-secret
    switch:
      args: ["--cert=${CERT_FILE}"]
      env: {CERT_DIR: "${CERT_DIR}", SELF_SIGNED: null}
      config:
        kind: MillConfiguration
        set: {certs.rotate: false}
    pairs:
    - {containerPort: 8443, certFile: /metrics/tls.crt, keyFile: /metrics/tls.key}
    dnsNames: ["${SERVICE}.${NAMESPACE}"]
    usages: [digital signature, key encipherment, server auth, client auth]
    reloads: false
    minValidity: 24h
    bootstrap:
    - image: mill/certs
    obsoleteSecrets: [grinder-ca]
    usesApi: false
    consumers:
    - apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: mill}
    overlayPaths:
    - {from: base, to: overlays/cert-manager, within: mill}
    sources: [an invented product]
  ignore:
  - {rule: self-signed-leaf, resource: Certificate/mill/grinder, reason: the mill is restarted by hand}
