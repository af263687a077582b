# The sidecar: the Argo CD image that you already run, which has sh and kustomize, plus certwire.
ARG ARGOCD_IMAGE
FROM ${ARGOCD_IMAGE}
COPY --from=certwire:local /certwire /usr/local/bin/certwire
COPY plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
