- container: {image: "tektoncd/pipeline/cmd/webhook:v1.15.0"}
  rotates: true
  left: no switch to stop that as of 1.15.0
# Its released images have a hash in their name.
- container:
    image: ghcr.io/tektoncd/pipeline/webhook-0123abcd:v1.16.0
    env: [{name: WEBHOOK_ADMISSION_CONTROLLER_NAME}, {name: WEBHOOK_SECRET_NAME}, {name: CONFIG_FEATURE_FLAGS_NAME}]
  rotates: true
  left: the image is v1.16.0
