# The server of every fixture. Its namespace tells one test's objects from another's.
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
      targetPort: https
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
          image: registry.example.com/hook:1.0.0
          ports:
            - name: https
              containerPort: 8443
{{- if .Has "unverified"}}
          args:
            - --secure-port=8443
            - --cert-dir=/scratch
          volumeMounts:
            - name: scratch
              mountPath: /scratch
      volumes:
        - name: scratch
          emptyDir: {}
{{- else}}
          args:
            - --tls-cert-file=/pair/{{if .Has "certgen"}}cert{{else}}tls.crt{{end}}
            - --tls-private-key-file=/pair/{{if .Has "certgen"}}key{{else}}tls.key{{end}}
          volumeMounts:
            - name: pair
              mountPath: /pair
              readOnly: true
      volumes:
        - name: pair
          secret:
            secretName: hook-pair
{{- end}}
