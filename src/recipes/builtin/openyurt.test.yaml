- container: {image: "openyurt/yurt-manager:v1.7.0"}
  rotates: true
  left: no switch to stop that as of 1.7.0
