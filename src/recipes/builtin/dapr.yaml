name: Dapr
match:
- image: dapr/injector
- image: daprio/injector
- image: dapr/operator
- image: daprio/operator
readAt: 1.18.3
leave: it serves with the identity that Dapr's own CA gives it, and reads no other
sources:
- "dapr/dapr v1.18.3 cmd/injector/app/app.go and pkg/operator/operator.go"
