- container: {image: "kubeflow/training-v1/training-operator:v1.9.3"}
  rotates: true
  left: no switch to stop that as of 1.9.3
