apiVersion: v1
kind: ServiceAccount
metadata: {name: setup, namespace: library}
---
apiVersion: batch/v1
kind: Job
metadata: {name: setup, namespace: library}
spec:
  template:
    spec:
      restartPolicy: OnFailure
      serviceAccountName: setup
      containers:
      - name: setup
        image: example.org/make-cert:3
        args: [--for=desk, --into=desk-pair, --register=loans]
