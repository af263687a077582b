# Shaped like the cache of Kubeflow Pipelines. There is no webhook configuration here: the deployer
# creates it at run time, after it has had a certificate signed through the CSR API.
apiVersion: v1
kind: Namespace
metadata:
  name: pipelines
---
apiVersion: v1
kind: Service
metadata:
  name: cache-server
  namespace: pipelines
spec:
  selector:
    app: cache-server
  ports:
    - port: 443
      targetPort: https
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache-server
  namespace: pipelines
spec:
  selector:
    matchLabels:
      app: cache-server
  template:
    metadata:
      labels:
        app: cache-server
    spec:
      containers:
        # No flag names the pair. The server opens cert.pem and key.pem under the mount.
        - name: server
          image: registry.example.com/ml-pipeline/cache-server:1.8.1
          ports:
            - name: https
              containerPort: 8443
          volumeMounts:
            - name: tls
              mountPath: /etc/webhook/certs
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: webhook-server-tls
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache-deployer
  namespace: pipelines
spec:
  selector:
    matchLabels:
      app: cache-deployer
  template:
    metadata:
      labels:
        app: cache-deployer
    spec:
      serviceAccountName: cache-deployer
      containers:
        - name: deployer
          image: registry.example.com/ml-pipeline/cache-deployer:1.8.1
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cache-deployer
  namespace: pipelines
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cache-deployer
  namespace: pipelines
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cache-deployer
  namespace: pipelines
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: cache-deployer}
subjects:
  - {kind: ServiceAccount, name: cache-deployer, namespace: pipelines}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pipelines-cache-deployer
rules:
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests, certificatesigningrequests/approval]
    verbs: [get, create, update]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    resourceNames: [kubernetes.io/kubelet-serving]
    verbs: [approve]
  # With neither patch nor delete, a reinstall leaves the old caBundle beside a new Secret.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pipelines-cache-deployer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pipelines-cache-deployer}
subjects:
  - {kind: ServiceAccount, name: cache-deployer, namespace: pipelines}
