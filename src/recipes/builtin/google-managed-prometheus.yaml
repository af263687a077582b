name: Google Managed Service for Prometheus
match:
- image: prometheus-engine/operator
readAt: 0.17.2
noSwitch: true
writesTo: [/etc/tls/private]
sources:
- "GoogleCloudPlatform/prometheus-engine v0.17.2 pkg/operator/webhook.go"
