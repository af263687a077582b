name: Fluid
match:
- image: fluid-webhook
readAt: 1.0.8
noSwitch: true
sources:
- "fluid-cloudnative/fluid v1.0.8 cmd/webhook/app/webhook.go"
