set -eu
SERVICE=webhook
DIR=$(mktemp -d)
openssl req -x509 -newkey rsa:2048 -nodes -keyout "$DIR/key" -out "$DIR/cert" \
  -subj "/CN=${SERVICE}.${NS:-bakery}.svc" -addext "subjectAltName=DNS:$SERVICE.bakery.svc"
kubectl -n bakery create secret generic webhook-cert --from-file=cert="$DIR/cert" --from-file=key="$DIR/key" \
  --dry-run=client -o yaml | kubectl apply -f -
CA=`base64 < "$DIR/cert" | tr -d '\n'`
kubectl patch validatingwebhookconfiguration bakery --type=json \
  -p "[{\"op\": \"add\", \"path\": \"/webhooks/0/clientConfig/caBundle\", \"value\": \"$CA\"}]" 2>&1
