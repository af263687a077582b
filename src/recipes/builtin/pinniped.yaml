name: Pinniped
match:
- command: [pinniped-concierge]
- command: [pinniped-supervisor]
readAt: 0.39.0
noSwitch: true
sources:
- "vmware-tanzu/pinniped v0.39.0 internal/controller/apicerts/ and internal/controllermanager/prepare_controllers.go"
