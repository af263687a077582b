package pods

import (
	"testing"

	"certwire.dev/e2e/internal/manifest"
)

type fields = map[string]any

// adapt fits a vendor's install to one busy node, before certwire sees it. It touches nothing about TLS.
func adapt(t *testing.T, stream []byte) []byte {
	t.Helper()
	objects := manifest.Parse(t, stream)
	for _, object := range objects {
		switch object.GetKind() {
		case "Deployment":
			adaptDeployment(object.Object["spec"].(fields))
		case "CustomResourceDefinition":
			// JobSet's schema is too large for a client-side apply.
			for _, version := range object.Object["spec"].(fields)["versions"].([]any) {
				version.(fields)["schema"] = fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
			}
		case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
			for _, webhook := range object.Object["webhooks"].([]any) {
				webhook.(fields)["timeoutSeconds"] = 30
			}
		}
	}
	return objects.Stream(t)
}

func adaptDeployment(spec fields) {
	if replicas, isSet := spec["replicas"].(int64); isSet {
		spec["replicas"] = min(replicas, 2)
	}
	for _, each := range spec["template"].(fields)["spec"].(fields)["containers"].([]any) {
		container := each.(fields)
		container["imagePullPolicy"] = "Never"
		// Without a pause, any rollout loses the calls that are routed to a pod as it stops.
		container["lifecycle"] = fields{"preStop": fields{"sleep": fields{"seconds": 2}}}
		delete(container, "livenessProbe")
		readiness := container["readinessProbe"].(fields)
		delete(readiness, "initialDelaySeconds")
		readiness["periodSeconds"], readiness["timeoutSeconds"] = 1, 10
	}
}
