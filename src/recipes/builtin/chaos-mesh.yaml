name: Chaos Mesh
match:
- image: chaos-mesh/chaos-mesh
programs: [chaos-controller-manager]
readAt: 2.8.3
reloads: true
# These issue the webhook's pair and the daemons' from one CA.
chartValues: [webhook.certManager.enabled=true]
sources:
- "chaos-mesh/chaos-mesh v2.8.3 helm/chaos-mesh/templates/cert-manager-certs.yaml"
- "reloading: chaos-mesh/chaos-mesh v2.8.3 cmd/chaos-controller-manager/provider/controller.go"
