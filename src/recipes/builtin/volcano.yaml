name: Volcano
match:
- image: vc-webhook-manager
readAt: 1.15.1
servicePort: 443
bootstrap:
- {image: vc-webhook-manager, command: [gen-admission-secret.sh]}
sources:
- "bootstrap: volcano-sh/volcano v1.15.1 installer/dockerfile/webhook-manager/gen-admission-secret.sh"
