name: KubeVela cluster gateway
match:
- image: cluster-gateway
readAt: 1.9.1
bootstrap:
# It copies the CA into one APIService.
- {image: cluster-gateway, command: [patch], flags: [secret-name]}
sources:
- "bootstrap: oam-dev/cluster-gateway v1.9.1 hack/patch/main.go"
