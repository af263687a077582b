name: OpenYurt
match:
- image: yurt-manager
readAt: 1.7.0
noSwitch: true
sources:
- "openyurtio/openyurt v1.7.0 pkg/yurtmanager/webhook/util/controller/webhook_controller.go"
