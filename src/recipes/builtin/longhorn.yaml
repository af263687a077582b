name: Longhorn
match:
- image: longhorn-manager
readAt: 1.12.1
noSwitch: true
sources:
- "longhorn/longhorn-manager v1.12.1 webhook/server/server.go"
