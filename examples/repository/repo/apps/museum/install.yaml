apiVersion: v1
kind: Service
metadata:
  name: museum
spec:
  selector: {app: museum}
  ports:
    - {port: 443, targetPort: 8443}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: museum
spec:
  selector:
    matchLabels: {app: museum}
  template:
    metadata:
      labels: {app: museum}
    spec:
      containers:
        - name: server
          image: registry.example.com/museum/webhook:1.0.0
          args:
            - --tls-cert-file=/etc/tls/tls.crt
            - --tls-private-key-file=/etc/tls/tls.key
          volumeMounts:
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: museum-cert
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: museum
webhooks:
  - name: tickets.museum.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service:
        name: museum
        namespace: museum
    rules:
      - {apiGroups: [museum.example.com], apiVersions: [v1], resources: [tickets], operations: [CREATE]}
