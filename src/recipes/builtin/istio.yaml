name: Istio
match:
- {image: pilot, flags: [monitoringAddr]}
readAt: 1.30.3
leave: istiod serves its sidecars with the same certificate, so a new CA would change the trust of the whole mesh
sources:
- "istio/istio 1.30.3 pilot/pkg/bootstrap/server.go and webhook.go"
