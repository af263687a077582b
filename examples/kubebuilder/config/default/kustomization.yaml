apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orchard-system
namePrefix: orchard-
resources:
  - ../crd
  - ../manager
  - ../webhook
transformers:
  - certwire.yaml
