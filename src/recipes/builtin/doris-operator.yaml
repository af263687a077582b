name: Doris operator
match:
- command: [dorisoperator]
readAt: 26.0.0
noSwitch: true
sources:
- "apache/doris-operator 26.0.0 cmd/operator/main.go and pkg/controller/unnamedwatches/"
