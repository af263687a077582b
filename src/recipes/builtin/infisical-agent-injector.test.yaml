- container: {image: "infisical/infisical-agent-injector:v0.1.12"}
  rotates: true
  left: no switch to stop that as of 0.1.12
