apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: visitors, namespace: library}
spec:
  podSelector:
    matchLabels: {role: desk}
  ingress:
  - ports: [{port: 443}]
