name: kapp-controller
match:
- image: kapp-controller
readAt: 0.53.1
noSwitch: true
sources:
- "carvel-dev/kapp-controller v0.53.1 pkg/apiserver/apiserver.go"
