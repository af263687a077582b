name: Kubeflow Training Operator
match:
- image: training-v1/training-operator
- image: kubeflow/training-operator
readAt: 1.9.3
noSwitch: true
sources:
- "kubeflow/trainer v1.9.3 cmd/training-operator.v1/main.go"
