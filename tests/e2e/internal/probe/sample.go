package probe

import (
	"slices"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const sampleName = "probe"

// sample is the smallest valid object of a resource.
type sample struct {
	resource   schema.GroupVersionResource
	kind       string
	namespaced bool
	spec       any
}

func samples(t testing.TB, install manifest.Objects) []*sample {
	core := corev1.SchemeGroupVersion
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "none"}}}
	all := []*sample{
		{resource: core.WithResource("configmaps"), kind: "ConfigMap", namespaced: true},
		{resource: core.WithResource("pods"), kind: "Pod", namespaced: true, spec: pod},
	}
	for _, object := range install.OfKind("CustomResourceDefinition") {
		crd := manifest.As[apiextensionsv1.CustomResourceDefinition](t, object)
		for _, version := range crd.Spec.Versions {
			all = append(all, customSample(crd, version.Name))
		}
	}
	return all
}

func customSample(crd *apiextensionsv1.CustomResourceDefinition, version string) *sample {
	return &sample{
		resource:   schema.GroupVersionResource{Group: crd.Spec.Group, Version: version, Resource: crd.Spec.Names.Plural},
		kind:       crd.Spec.Names.Kind,
		namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
	}
}

func (s *sample) matches(rule admissionv1.RuleWithOperations) bool {
	return lists(rule.Operations, admissionv1.Create) && lists(rule.APIGroups, s.resource.Group) &&
		lists(rule.APIVersions, s.resource.Version) && lists(rule.Resources, s.resource.Resource)
}

func lists[T ~string](values []T, value T) bool {
	return slices.Contains(values, value) || slices.Contains(values, "*")
}

func (s *sample) collection(namespace string) string {
	if !s.namespaced {
		namespace = ""
	}
	return cluster.Collection(s.resource, namespace)
}

func (s *sample) object(labels map[string]string) map[string]any {
	object := map[string]any{
		"apiVersion": s.resource.GroupVersion().String(),
		"kind":       s.kind,
		"metadata":   map[string]any{"name": sampleName, "labels": labels},
	}
	if s.spec != nil {
		object["spec"] = s.spec
	}
	return object
}
