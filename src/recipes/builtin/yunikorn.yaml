name: YuniKorn
match:
- image: apache/yunikorn
readAt: 1.9.0
noSwitch: true
sources:
- "apache/yunikorn-k8shim v1.9.0 pkg/cmd/admissioncontroller/main.go"
