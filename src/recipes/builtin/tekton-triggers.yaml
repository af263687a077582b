name: Tekton Triggers
match:
- image: triggers/cmd/webhook
readAt: 0.37.0
noSwitch: true
sources:
- "tektoncd/triggers v0.37.0 cmd/webhook/main.go"
