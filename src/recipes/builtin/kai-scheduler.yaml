name: KAI Scheduler
match:
- image: kai-scheduler/binder
- image: kai-scheduler/queuecontroller
readAt: 0.6.0
bootstrap:
- image: kai-scheduler/webhookmanager
sources:
- "bootstrap: NVIDIA/KAI-Scheduler v0.6.0 pkg/webhookmanager/secret.go and webhook.go"
