- container: {image: "flyteorg/flytepropeller:v1.16.8", args: [webhook]}
  initContainer: {image: "flyteorg/flytepropeller:v1.16.8", args: [webhook, init-certs]}
  mount: /etc/webhook/certs
  rotates: true
  placeholder: true
  registersItself: true
  has: {pod/initContainers: null}
  opens: {/etc/webhook/certs/ca.crt: ca.crt}
