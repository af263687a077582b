name: Infisical agent injector
match:
- image: infisical-agent-injector
readAt: 0.1.12
noSwitch: true
sources:
- "Infisical/infisical-agent-injector v0.1.12 main.go"
