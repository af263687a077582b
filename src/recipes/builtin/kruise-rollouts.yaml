name: Kruise Rollouts
match:
- image: kruise-rollout
readAt: 0.6.2
noSwitch: true
sources:
- "openkruise/rollouts v0.6.2 pkg/webhook/util/controller/webhook_controller.go"
