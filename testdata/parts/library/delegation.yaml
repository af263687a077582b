apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: desk-delegates}
subjects:
- {kind: ServiceAccount, namespace: library, name: clerk}
roleRef: {kind: ClusterRole, name: "system:auth-delegator"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: desk-authenticates, namespace: kube-system}
subjects:
- {kind: ServiceAccount, namespace: library, name: clerk}
roleRef: {kind: Role, name: extension-apiserver-authentication-reader}
