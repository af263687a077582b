name: Kinitiras
match:
- image: kinitiras-webhook
readAt: 0.2.8
noSwitch: true
sources:
- "k-cloud-labs/kinitiras v0.2.8 cmd/app/webhook.go"
