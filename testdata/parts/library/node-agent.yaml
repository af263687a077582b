apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cables, namespace: basement}
spec:
  template:
    metadata:
      labels: {trade: cables}
    spec:
      priorityClassName: system-node-critical
      containers:
      - {name: agent, image: example.org/cables:1}
