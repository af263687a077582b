name: Crossplane
match:
- image: crossplane/crossplane
readAt: 2.3.4
noSwitch: true
sources:
- "crossplane/crossplane v2.3.4 cmd/crossplane/core/init.go"
