name: SPIRE
match:
- image: spire-controller-manager
readAt: 0.6.6
leave: the controller manager has SPIRE mint its certificate, and reads no other
sources:
- "spiffe/spire-controller-manager v0.6.6 cmd/main.go and pkg/webhookmanager/manager.go"
