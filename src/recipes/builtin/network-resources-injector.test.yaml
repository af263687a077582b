- &injector
  container:
    image: network-resources-injector:v1.9.0
    command: [webhook]
    args: [-tls-cert-file=/etc/tls/tls.crt, -tls-private-key-file=/etc/tls/tls.key]
  initContainer: {image: network-resources-injector, command: [installer]}
  rotates: true
  has: {pod/initContainers: null}
  opens: {/etc/tls/tls.crt: tls.crt}
- <<: *injector
  registersItself: true
  left: nothing in the input calls it
  has: {}
  opens: {}
