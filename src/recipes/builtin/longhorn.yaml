name: Longhorn
match:
- {image: longhorn-manager, command: [daemon]}
programs: [longhorn-manager]
since: 1.11.3
readAt: 1.12.1
servicePort: 9502
ownLabels: [longhorn.io/admission-webhook]
secretName: longhorn-webhook-tls
caSecretName: longhorn-webhook-ca
ownCa: {commonName: longhorn-webhook-ca, rsaSize: 2048, encoding: PKCS8}
keepsGivenPair: true
# Without this, its listener writes names of its own into the Secret.
secretAnnotations: {listener.cattle.io/static: "true"}
# It replaces a leaf that lacks either name, even where this Service is not installed.
dnsNames: ["longhorn-conversion-webhook.${NAMESPACE}.svc"]
minValidity: 2160h
reloads: true
sources:
- "Secrets, keys, names: longhorn/longhorn-manager v1.11.3 and v1.12.1 webhook/cert/bootstrap.go"
- "bundles: longhorn/longhorn-manager v1.12.1 webhook/server/server.go"
- "label: longhorn/longhorn-manager v1.12.1 app/daemon.go"
