- container: {image: "spvest/azure-keyvault-webhook:1.8.0"}
  rotates: true
  left: its own CA
