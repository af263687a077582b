name: KAITO
match:
- image: kaito/workspace
- image: kaito/ragengine
readAt: 0.12.0
noSwitch: true
sources:
- "kaito-project/kaito v0.12.0 pkg/workspace/webhooks/webhooks.go and pkg/ragengine/webhooks/webhooks.go"
