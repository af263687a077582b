apiVersion: apps/v1
kind: Deployment
metadata: {name: bindery, namespace: library}
spec:
  template:
    metadata:
      labels: {trade: binding}
    spec:
      containers:
      - name: glue
        image: example.org/bindery:3
