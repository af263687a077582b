package probe

import (
	"net/http"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// conversion stores an object in one version and reads it in another. A read with no resourceVersion skips the cache.
func conversion(t testing.TB, c *cluster.Cluster, object manifest.Object) []Probe {
	t.Helper()
	crd := manifest.As[apiextensionsv1.CustomResourceDefinition](t, object)
	if crd.Spec.Conversion == nil || crd.Spec.Conversion.Webhook == nil {
		return nil
	}
	service := crd.Spec.Conversion.Webhook.ClientConfig.Service
	var stored, other *sample
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			stored = customSample(crd, version.Name)
		} else if version.Served {
			other = customSample(crd, version.Name)
		}
	}
	if service == nil || stored == nil || other == nil {
		t.Fatalf("%s: a probe needs a Service and two versions", crd.Name)
	}
	create := cluster.Request{Method: http.MethodPost, Path: stored.collection(service.Namespace), Body: stored.object(nil)}
	await.Success(t, "an object of "+crd.Name, func() error { return c.Do(create).Err })
	return []Probe{{
		Kind:    Conversion,
		Name:    crd.Name,
		cluster: c,
		request: cluster.Request{Path: other.collection(service.Namespace) + "/" + sampleName},
		receipt: receipt(service.Namespace, service.Name, service.Path),
	}}
}
