name: Tekton Pipelines
match:
- image: pipeline/cmd/webhook
- env: [WEBHOOK_ADMISSION_CONTROLLER_NAME, WEBHOOK_SECRET_NAME, CONFIG_FEATURE_FLAGS_NAME]
readAt: 1.15.0
noSwitch: true
sources:
- "tektoncd/pipeline v1.15.0 cmd/webhook/main.go"
