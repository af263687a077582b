- container: {image: istio/pilot, args: ["--monitoringAddr=:15014", --cert-dir=/tls]}
  mount: /tls
  left: whole mesh
