name: Knative Serving
match:
- image: serving/cmd/webhook
readAt: 1.21.1
noSwitch: true
sources:
- "knative/serving knative-v1.21.1 cmd/webhook/main.go"
