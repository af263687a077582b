name: Network Resources Injector
match:
- {image: network-resources-injector, command: [webhook]}
readAt: 1.9.0
servicePort: 443
bootstrap:
# It also creates the Service and the webhook configuration, which the manifests have too.
- {image: network-resources-injector, command: [installer]}
sources:
- "bootstrap: k8snetworkplumbingwg/network-resources-injector v1.9.0 pkg/installer/installer.go"
