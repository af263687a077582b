retry() { for i in 1 2 3; do "$@" && return; sleep $((i * 2)); done; exit 1; }
if ! kubectl get secret webhook-cert -n bakery >/dev/null; then
  cat <<END | kubectl apply -f -
apiVersion: v1
kind: Secret
metadata: {name: webhook-cert, namespace: bakery}
data:
  tls.crt: $(base64 -w0 tls.crt)
END
fi
case $MODE in clean) retry kubectl delete secret/webhook-cert ;; *) read -r A <<<'x' ;; esac
while [[ -z ${A} ]]; do A+=x; diff <(echo é) b & done
