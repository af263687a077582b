# Two Jobs: one makes the Secret, and one copies its CA into the consumers.
apiVersion: batch/v1
kind: Job
metadata:
  name: make-pair
  namespace: {{.Namespace}}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: create
          image: registry.example.com/certgen:1.0.0
          args:
            - create
            - --namespace={{.Namespace}}
            - --secret-name=hook-pair
            - --host=hook.{{.Namespace}}.svc
---
apiVersion: batch/v1
kind: Job
metadata:
  name: publish-ca
  namespace: {{.Namespace}}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: patch
          image: registry.example.com/certgen:1.0.0
          args:
            - patch
            - --namespace={{.Namespace}}
            - --secret-name=hook-pair
            - --webhook-name={{.Namespace}}
            - --apiservice-name=v1.api.{{.Namespace}}.example.com
