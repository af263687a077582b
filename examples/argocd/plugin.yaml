apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: certwire
spec:
  generate:
    command: [sh, -c]
    args:
      # A failed build prints nothing, and certwire refuses empty input, so the pipe fails as a whole.
      - |
        set --
        if [ -n "$ARGOCD_APP_NAMESPACE" ]; then set -- --namespace "$ARGOCD_APP_NAMESPACE"; fi
        if [ -f certwire.yaml ]; then set -- "$@" --config certwire.yaml; fi
        kustomize build . | certwire render "$@" -
