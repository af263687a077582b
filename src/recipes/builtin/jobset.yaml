name: JobSet
match:
- image: jobset/jobset
readAt: 0.12.0
reloads: true
rotatorVerbs:
  secrets: [update]
  mutatingwebhookconfigurations: [update]
  validatingwebhookconfigurations: [update]
sources:
- "rights: kubernetes-sigs/jobset v0.12.0 pkg/util/cert/cert.go"
- "reload: kubernetes-sigs/jobset v0.12.0 main.go, which runs controller-runtime's webhook server"
