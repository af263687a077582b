# kustomize skips a patch whose target is gone. These change nothing, and fail the build if one is.
- {source: {kind: ValidatingWebhookConfiguration, name: bakery, fieldPath: kind}, targets: [{select: {kind: ValidatingWebhookConfiguration, name: bakery}, fieldPaths: [kind]}]}
- {source: {kind: Deployment, name: webhook, namespace: bakery, fieldPath: kind}, targets: [{select: {kind: Deployment, name: webhook, namespace: bakery}, fieldPaths: [kind]}]}
