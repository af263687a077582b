apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orchard-system
resources:
  - ../default
  - metrics.yaml
patches:
  - path: manager.yaml
transformers:
  - certwire.yaml
