- container: {image: "apache/yunikorn:admission-1.9.0"}
  rotates: true
  left: no switch to stop that as of 1.9.0
