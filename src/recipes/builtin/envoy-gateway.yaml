name: Envoy Gateway
match:
- image: envoyproxy/gateway
readAt: 1.9.0
leave: the same pair serves its proxies, whose own certificates come from the CA that its Job makes
sources:
- "envoyproxy/gateway v1.9.0 internal/gatewayapi/runner/runner.go and internal/infrastructure/kubernetes/proxy/resource_provider.go"
