name: AIBrix
match:
- image: aibrix/controller-manager
readAt: 0.7.0
noSwitch: true
sources:
- "vllm-project/aibrix v0.7.0 cmd/controllers/main.go"
