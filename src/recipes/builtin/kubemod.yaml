name: KubeMod
match:
- image: kubemod/kubemod
readAt: 0.20.0
bootstrap:
- image: kubemod/kubemod-crt
sources:
- "bootstrap: kubemod/kubemod-crt v1.3.0 files/"
