# An aggregated API that makes up a certificate at each start, which nobody verifies.
apiVersion: v1
kind: Namespace
metadata:
  name: weather
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1.weather.example.com
spec:
  group: weather.example.com
  version: v1
  groupPriorityMinimum: 1000
  versionPriority: 10
  insecureSkipTLSVerify: true
  service:
    name: forecasts
    namespace: weather
---
apiVersion: v1
kind: Service
metadata:
  name: forecasts
  namespace: weather
spec:
  selector:
    app: forecasts
  ports:
    - port: 443
      targetPort: https
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: forecasts
  namespace: weather
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: forecasts
  namespace: weather
spec:
  selector:
    matchLabels:
      app: forecasts
  template:
    metadata:
      labels:
        app: forecasts
    spec:
      serviceAccountName: forecasts
      containers:
        - name: apiserver
          image: registry.example.com/weather/apiserver:0.9.0
          args:
            - --secure-port=6443
            - --cert-dir=/tmp
          ports:
            - name: https
              containerPort: 6443
          volumeMounts:
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: scratch
          emptyDir: {}
