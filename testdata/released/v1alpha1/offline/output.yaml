# A mutating webhook for a cluster that has no cert-manager.
apiVersion: v1
kind: Namespace
metadata:
  name: harbour
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: berths.harbour.example.com
spec:
  group: harbour.example.com
  names: {kind: Berth, plural: berths}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: harbour
webhooks:
  - name: berths.harbour.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: defaulter
        namespace: harbour
        path: /mutate
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNMRENDQWJLZ0F3SUJBZ0lRWGVLREJjTm44QlJJb2RvMDI5cXpEekFLQmdncWhrak9QUVFEQXpCVk1SRXcKRHdZRFZRUUtEQWhqWlhKMGQybHlaVEVWTUJNR0ExVUVBd3dNWkdWbVlYVnNkR1Z5TFdOaE1Ta3dKd1lEVlFRTApEQ0ExWkdVeU9ETXdOV016TmpkbU1ERTBORGhoTVdSaE16UmtZbVJoWWpNd1pqQWdGdzB5TmpFeU1qVXhOalV4Ck1UUmFHQTh5TVRJMk1USXdNVEUyTlRZeE5Gb3dWVEVSTUE4R0ExVUVDZ3dJWTJWeWRIZHBjbVV4RlRBVEJnTlYKQkFNTURHUmxabUYxYkhSbGNpMWpZVEVwTUNjR0ExVUVDd3dnTldSbE1qZ3pNRFZqTXpZM1pqQXhORFE0WVRGawpZVE0wWkdKa1lXSXpNR1l3ZGpBUUJnY3Foa2pPUFFJQkJnVXJnUVFBSWdOaUFBUWtudW5URmFaN2t5MUZ0cVVUClZBeGx0cHpWcVRXK2ZoSmVIRFFOWU1pWlpCNkFpQnlxb1VsUmYvWnlSSCtvTEIzeHRrellpM3ZzSDV0OHRHQzgKZHY2R2NaY09MTXhFSEI4Znllam5aWDRVYldMRy9TWVpnbTVhSUJUZnhlSjZRL2lqUlRCRE1BNEdBMVVkRHdFQgovd1FFQXdJQ2hEQWRCZ05WSFE0RUZnUVUvVldaV3RKN2FhNUsvejd0THhvcm52ZC8reVV3RWdZRFZSMFRBUUgvCkJBZ3dCZ0VCL3dJQkFEQUtCZ2dxaGtqT1BRUURBd05vQURCbEFqQlhNb0JueXRUanltZVdNMFFZQ24zZ1dPNG0Kc1NvTTlOU2VqYjIrUlVpWkhWbEd5dWs0OGYwTVdoUkd4b29sVGVZQ01RRDVaeFA3NjgraTlPTm1XNm9JUWlxdgpJN09YM1BZTVBSKy9Nckx0MndrTzNhRm1uZ25aazdjMnFOa1ZtRjhRYzV3PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
    rules:
      - apiGroups: [harbour.example.com]
        apiVersions: [v1]
        resources: [berths]
        operations: [CREATE, UPDATE]
---
apiVersion: v1
kind: Service
metadata:
  name: defaulter
  namespace: harbour
spec:
  selector:
    app: defaulter
  ports:
    - port: 443
      targetPort: https
---
apiVersion: v1
kind: Secret
metadata:
  name: defaulter-cert
  namespace: harbour
  annotations:
    certwire.dev/provider: offline
type: kubernetes.io/tls
data:
  tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNnakNDQWdpZ0F3SUJBZ0lRWlNTL1Q1NFh1OEtIbXpLSk9tY0g1ekFLQmdncWhrak9QUVFEQXpCVk1SRXcKRHdZRFZRUUtEQWhqWlhKMGQybHlaVEVWTUJNR0ExVUVBd3dNWkdWbVlYVnNkR1Z5TFdOaE1Ta3dKd1lEVlFRTApEQ0ExWkdVeU9ETXdOV016TmpkbU1ERTBORGhoTVdSaE16UmtZbVJoWWpNd1pqQWdGdzB5TmpFeU1qVXhOalV4Ck1UUmFHQTh5TVRJMk1USXdNVEUyTlRZeE5Gb3dNakVSTUE4R0ExVUVDZ3dJWTJWeWRIZHBjbVV4SFRBYkJnTlYKQkFNTUZHUmxabUYxYkhSbGNpQW9ZMlZ5ZEhkcGNtVXBNSFl3RUFZSEtvWkl6ajBDQVFZRks0RUVBQ0lEWWdBRQpvekxqTEE1TVBxQ29kd1NoMFI0eFlCcjVUVENKdnhEVTRIcWdTRjRoQUdIM0UzRDdWR2tzZExhdFVOb0NJVkVVCndCd1diL0JEZ1o0cHBURUlRaTh6djFNSHZYUU9RZ0RSOGt0ZStlYm5hRnhYdE4xYWR6R1VhT3FxUjd4c2N4TEUKbzRHOU1JRzZNQjhHQTFVZEl3UVlNQmFBRlAxVm1WclNlMm11U3Y4KzdTOGFLNTczZi9zbE1FVUdBMVVkRVFRKwpNRHlDRldSbFptRjFiSFJsY2k1b1lYSmliM1Z5TG5OMlk0SWpaR1ZtWVhWc2RHVnlMbWhoY21KdmRYSXVjM1pqCkxtTnNkWE4wWlhJdWJHOWpZV3d3RGdZRFZSMFBBUUgvQkFRREFnZUFNQk1HQTFVZEpRUU1NQW9HQ0NzR0FRVUYKQndNQk1CMEdBMVVkRGdRV0JCU1FPOW1SeTRWQmN4SkpUaUxKR2NjZjdRT1llVEFNQmdOVkhSTUJBZjhFQWpBQQpNQW9HQ0NxR1NNNDlCQU1EQTJnQU1HVUNNUUNtVFZhcVAxRUxweTFPazBXb1FyZXBZUC94akZPYVhiOFlRUU03CnZTbDdvUURKQm40YlVrMkpnekdydHE3V25sY0NNQzlLNEdMck5WNVJpZkJHTDNrWHUzMlRlOE1MTkgvbGd3QVgKWnpxRThNTUhkdGUxS2R2dUZGeUdNL3VjWUp0bm9BPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
  tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JRzJBZ0VBTUJBR0J5cUdTTTQ5QWdFR0JTdUJCQUFpQklHZU1JR2JBZ0VCQkRBQk9zZmg1Tk5PeHc3NHJNaEUKbTBCaU94cTcxa0JTcFo2V2U3WmZNN0JQMmY5V1VtREZiZjZOcjhYci94ZmgrZUtoWkFOaUFBU2pNdU1zRGt3KwpvS2gzQktIUkhqRmdHdmxOTUltL0VOVGdlcUJJWGlFQVlmY1RjUHRVYVN4MHRxMVEyZ0loVVJUQUhCWnY4RU9CCm5pbWxNUWhDTHpPL1V3ZTlkQTVDQU5IeVMxNzU1dWRvWEZlMDNWcDNNWlJvNnFwSHZHeHpFc1E9Ci0tLS0tRU5EIFBSSVZBVEUgS0VZLS0tLS0K
  ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUNMRENDQWJLZ0F3SUJBZ0lRWGVLREJjTm44QlJJb2RvMDI5cXpEekFLQmdncWhrak9QUVFEQXpCVk1SRXcKRHdZRFZRUUtEQWhqWlhKMGQybHlaVEVWTUJNR0ExVUVBd3dNWkdWbVlYVnNkR1Z5TFdOaE1Ta3dKd1lEVlFRTApEQ0ExWkdVeU9ETXdOV016TmpkbU1ERTBORGhoTVdSaE16UmtZbVJoWWpNd1pqQWdGdzB5TmpFeU1qVXhOalV4Ck1UUmFHQTh5TVRJMk1USXdNVEUyTlRZeE5Gb3dWVEVSTUE4R0ExVUVDZ3dJWTJWeWRIZHBjbVV4RlRBVEJnTlYKQkFNTURHUmxabUYxYkhSbGNpMWpZVEVwTUNjR0ExVUVDd3dnTldSbE1qZ3pNRFZqTXpZM1pqQXhORFE0WVRGawpZVE0wWkdKa1lXSXpNR1l3ZGpBUUJnY3Foa2pPUFFJQkJnVXJnUVFBSWdOaUFBUWtudW5URmFaN2t5MUZ0cVVUClZBeGx0cHpWcVRXK2ZoSmVIRFFOWU1pWlpCNkFpQnlxb1VsUmYvWnlSSCtvTEIzeHRrellpM3ZzSDV0OHRHQzgKZHY2R2NaY09MTXhFSEI4Znllam5aWDRVYldMRy9TWVpnbTVhSUJUZnhlSjZRL2lqUlRCRE1BNEdBMVVkRHdFQgovd1FFQXdJQ2hEQWRCZ05WSFE0RUZnUVUvVldaV3RKN2FhNUsvejd0THhvcm52ZC8reVV3RWdZRFZSMFRBUUgvCkJBZ3dCZ0VCL3dJQkFEQUtCZ2dxaGtqT1BRUURBd05vQURCbEFqQlhNb0JueXRUanltZVdNMFFZQ24zZ1dPNG0Kc1NvTTlOU2VqYjIrUlVpWkhWbEd5dWs0OGYwTVdoUkd4b29sVGVZQ01RRDVaeFA3NjgraTlPTm1XNm9JUWlxdgpJN09YM1BZTVBSKy9Nckx0MndrTzNhRm1uZ25aazdjMnFOa1ZtRjhRYzV3PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: defaulter
  namespace: harbour
spec:
  selector:
    matchLabels:
      app: defaulter
  template:
    metadata:
      labels:
        app: defaulter
    spec:
      containers:
        - name: server
          image: registry.example.com/harbour/defaulter:3.0.1
          args:
            - --tls-cert-file=/etc/tls/tls.crt
            - --tls-private-key-file=/etc/tls/tls.key
          ports:
            - name: https
              containerPort: 8443
          volumeMounts:
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: defaulter-cert
