name: Koordinator
match:
- image: koord-manager
readAt: 1.8.0
noSwitch: true
sources:
- "koordinator-sh/koordinator v1.8.0 pkg/webhook/util/controller/webhook_controller.go"
