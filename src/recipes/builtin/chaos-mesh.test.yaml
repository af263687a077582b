- container: {image: "ghcr.io/chaos-mesh/chaos-mesh:v2.8.3", command: [/usr/local/bin/chaos-controller-manager]}
  left: "`--set webhook.certManager.enabled=true`"
