# A validating webhook whose certificate comes from a pair of Jobs.
apiVersion: v1
kind: Namespace
metadata:
  name: bakery
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.bakery.example.com
spec:
  group: bakery.example.com
  names: {kind: Order, plural: orders}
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
kind: ValidatingWebhookConfiguration
metadata:
  name: bakery
webhooks:
  - name: orders.bakery.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service:
        name: webhook
        namespace: bakery
        path: /validate
    rules:
      - apiGroups: [bakery.example.com]
        apiVersions: [v1]
        resources: [orders]
        operations: [CREATE, UPDATE]
---
apiVersion: v1
kind: Service
metadata:
  name: webhook
  namespace: bakery
spec:
  selector:
    app: webhook
  ports:
    - port: 443
      targetPort: https
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook
  namespace: bakery
spec:
  selector:
    matchLabels:
      app: webhook
  template:
    metadata:
      labels:
        app: webhook
    spec:
      containers:
        - name: server
          image: registry.example.com/bakery/webhook:1.4.0
          args:
            - --tls-cert-file=/etc/tls/cert
            - --tls-private-key-file=/etc/tls/key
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
            secretName: webhook-cert
---
apiVersion: batch/v1
kind: Job
metadata:
  name: certgen-create
  namespace: bakery
spec:
  template:
    spec:
      serviceAccountName: certgen
      restartPolicy: OnFailure
      containers:
        - name: create
          image: registry.example.com/tools/certgen:1.0.0
          args:
            - create
            - --host=webhook.bakery.svc
            - --namespace=bakery
            - --secret-name=webhook-cert
---
apiVersion: batch/v1
kind: Job
metadata:
  name: certgen-patch
  namespace: bakery
spec:
  template:
    spec:
      serviceAccountName: certgen
      restartPolicy: OnFailure
      containers:
        - name: patch
          image: registry.example.com/tools/certgen:1.0.0
          args:
            - patch
            - --webhook-name=bakery
            - --namespace=bakery
            - --secret-name=webhook-cert
            - --patch-mutating=false
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: certgen
  namespace: bakery
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: certgen
  namespace: bakery
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: certgen
  namespace: bakery
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: certgen}
subjects:
  - {kind: ServiceAccount, name: certgen, namespace: bakery}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: bakery-certgen
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bakery-certgen
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bakery-certgen}
subjects:
  - {kind: ServiceAccount, name: certgen, namespace: bakery}
