name: Kubewarden
match:
- image: kubewarden/kubewarden-controller
- image: kubewarden/adm-controller/controller
readAt: 1.35.0
noSwitch: true
sources:
- "kubewarden/kubewarden-controller v1.35.0 cmd/controller/main.go"
