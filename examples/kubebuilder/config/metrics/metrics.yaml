apiVersion: v1
kind: Service
metadata:
  name: orchard-metrics
  labels:
    app: orchard
spec:
  selector:
    app: orchard
  ports:
    - name: https
      port: 8443
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: orchard-metrics
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: orchard-metrics
spec:
  secretName: metrics-pair
  dnsNames:
    - SERVICE_NAME.SERVICE_NAMESPACE.svc
    - SERVICE_NAME.SERVICE_NAMESPACE.svc.cluster.local
  issuerRef:
    name: orchard-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: orchard
spec:
  selector:
    matchLabels:
      app: orchard
  endpoints:
    - port: https
      scheme: https
      tlsConfig:
        serverName: SERVICE_NAME.SERVICE_NAMESPACE.svc
        ca:
          secret: {name: metrics-pair, key: ca.crt}
