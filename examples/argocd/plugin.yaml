apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: certwire
spec:
  generate:
    command: [sh, -c]
    args:
      # certwire builds the folder itself, and reads a certwire.yaml in it. A failed build prints nothing.
      - exec certwire render --build --namespace="$ARGOCD_APP_NAMESPACE" .
