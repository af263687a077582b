# A server that makes a CA and a pair in two Secrets, with the image and flags that Kyverno's recipe matches.
apiVersion: v1
kind: Namespace
metadata:
  name: {{.Namespace}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hook
  namespace: {{.Namespace}}
---
apiVersion: v1
kind: Service
metadata:
  name: hook
  namespace: {{.Namespace}}
spec:
  selector:
    app: hook
  ports:
    - port: 443
      targetPort: 9443
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hook
  namespace: {{.Namespace}}
spec:
  selector:
    matchLabels:
      app: hook
  template:
    metadata:
      labels:
        app: hook
    spec:
      serviceAccountName: hook
      containers:
        - name: server
          image: registry.example.com/kyverno:v1.19.0
          args:
            - --caSecretName=own-ca
            - --tlsSecretName=own-pair
