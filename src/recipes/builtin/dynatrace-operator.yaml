name: Dynatrace Operator
match:
- {image: dynatrace-operator, command: [webhook-server]}
readAt: 1.10.2
noSwitch: true
writesTo: [/tmp/k8s-webhook-server/serving-certs]
sources:
- "Dynatrace/dynatrace-operator v1.10.2 cmd/operator/cmd.go, cmd/webhook/cmd.go and cmd/webhook/certificates/watcher.go"
