- &capsule
  container: {image: "ghcr.io/projectcapsule/capsule:v0.12.4"}
  mount: /tmp/k8s-webhook-server/serving-certs
  rotates: true
  placeholder: true
  objects:
  - {apiVersion: capsule.clastix.io/v1beta2, kind: CapsuleConfiguration, metadata: {name: default}, spec: {}}
  has: {CapsuleConfiguration/default/spec: {enableTLSReconciler: false}}
- <<: *capsule
  objects: []
  left: CapsuleConfiguration
  has: {}
