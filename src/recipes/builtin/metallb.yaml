name: MetalLB
match:
- image: metallb/controller
- image: metallb-controller
since: 0.13.0
readAt: 0.16.1
reloads: true
switch:
  args: [--disable-cert-rotation]
sources:
- "switch: metallb/metallb v0.13.0 and v0.16.1 controller/main.go"
