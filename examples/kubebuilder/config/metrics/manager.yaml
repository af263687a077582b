apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchard-controller-manager
  namespace: orchard-system
spec:
  template:
    spec:
      containers:
        - name: manager
          args:
            - --metrics-bind-address=:8443
            - --metrics-cert-path=/metrics-pair
          volumeMounts:
            - name: metrics
              mountPath: /metrics-pair
              readOnly: true
      volumes:
        - name: metrics
          secret:
            secretName: metrics-pair
