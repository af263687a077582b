- container: {image: "gke.gcr.io/prometheus-engine/operator:v0.17.2"}
  rotates: true
  left: no switch to stop that as of 0.17.2
