- container: {image: "nvidia/kai-scheduler/binder:v0.6.0"}
  mount: /tmp/k8s-webhook-server/serving-certs
  jobs:
    create: {image: kai-scheduler/webhookmanager, args: [--upsert-secret, --secret-name=hook-cert]}
    patch: {image: kai-scheduler/webhookmanager, args: [--patch-webhooks, --secret-name=hook-cert]}
  has: {Job/create: null, Job/patch: null}
