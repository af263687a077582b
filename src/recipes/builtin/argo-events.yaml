name: Argo Events
match:
- {image: argo-events, command: [webhook-service]}
readAt: 1.9.11
noSwitch: true
sources:
- "argoproj/argo-events v1.9.11 pkg/webhook/webhook.go"
