name: Knative Eventing
match:
- image: eventing/cmd/webhook
readAt: 1.22.2
noSwitch: true
sources:
- "knative/eventing knative-v1.22.2 cmd/webhook/main.go"
