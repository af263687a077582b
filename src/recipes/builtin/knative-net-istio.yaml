name: Knative net-istio
match:
- image: net-istio/cmd/webhook
readAt: 1.22.0
noSwitch: true
sources:
- "knative-extensions/net-istio knative-v1.22.0 cmd/webhook/main.go"
