apiVersion: v1
kind: ServiceAccount
metadata: {name: clerk, namespace: library}
---
apiVersion: v1
kind: Service
metadata: {name: desk, namespace: library}
spec:
  selector: {role: desk}
  ports:
  - {port: 443, targetPort: tls}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: front-desk, namespace: library}
spec:
  selector:
    matchLabels: {role: desk}
  template:
    metadata:
      labels: {role: desk}
    spec:
      serviceAccountName: clerk
      containers:
      - name: main
        image: example.org/desk:3
        args:
        - --tls-cert-file=/pair/tls.crt
        - --tls-private-key-file=/pair/tls.key
        ports:
        - {name: tls, containerPort: 8443}
        volumeMounts:
        - {name: pair, mountPath: /pair}
      volumes:
      - name: pair
        secret: {secretName: desk-pair}
