name: Sigstore policy-controller
match:
- image: policy-controller/policy-controller
readAt: 0.15.1
noSwitch: true
sources:
- "sigstore/policy-controller v0.15.1 cmd/webhook/main.go"
