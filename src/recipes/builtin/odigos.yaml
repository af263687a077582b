name: Odigos
match:
- image: odigos-autoscaler
- image: odigos-instrumentor
readAt: 1.35.1
noSwitch: true
sources:
- "odigos-io/odigos v1.35.1 autoscaler/cmd/main.go and instrumentor/instrumentor.go"
