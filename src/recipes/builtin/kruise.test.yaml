- container:
    image: openkruise/kruise-manager:v1.8.3
    command: [/manager]
    args: ["--feature-gates=EnableExternalCerts=false,Other=true"]
  rotates: true
  says: exactly the new CA
  has:
    container/args: ["--feature-gates=Other=true,EnableExternalCerts=true"]
    Certificate/hook-tls/spec/secretName: kruise-webhook-certs
- container: {image: "openkruise/kruise-manager:v1.9.0", command: [/manager], env: [{name: SECRET_NAME, value: pair}]}
  rotates: true
  has:
    container/command/1: --feature-gates=EnableExternalCerts=true
    Certificate/hook-tls/spec/secretName: pair
