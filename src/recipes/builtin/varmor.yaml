name: vArmor
match:
- image: varmor/varmor
readAt: 0.10.3
noSwitch: true
sources:
- "bytedance/vArmor v0.10.3 cmd/varmor/main.go"
