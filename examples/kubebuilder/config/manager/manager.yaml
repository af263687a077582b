apiVersion: v1
kind: Namespace
metadata:
  name: system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: controller-manager
  namespace: system
spec:
  selector:
    matchLabels:
      app: orchard
  template:
    metadata:
      labels:
        app: orchard
    spec:
      containers:
        - name: manager
          image: registry.example.com/orchard/manager:0.3.0
          ports:
            - containerPort: 9443
          volumeMounts:
            - name: tls
              mountPath: /tmp/k8s-webhook-server/serving-certs
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: webhook-server-cert
