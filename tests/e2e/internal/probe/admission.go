package probe

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// admission creates, as a dry run, an object that fits each webhook's own rules and selectors.
func admission(t testing.TB, c *cluster.Cluster, object manifest.Object, install manifest.Objects) (probes []Probe) {
	t.Helper()
	// A mutating configuration has the same fields, as far as they matter here.
	for _, webhook := range manifest.As[admissionv1.ValidatingWebhookConfiguration](t, object).Webhooks {
		candidates := samples(t, install)
		index := slices.IndexFunc(candidates, func(s *sample) bool { return slices.ContainsFunc(webhook.Rules, s.matches) })
		service := webhook.ClientConfig.Service
		if index < 0 || service == nil {
			t.Fatalf("%s: a probe needs a Service, and a CREATE rule for a resource in sample.go or in the install", webhook.Name)
		}
		labels := satisfy(webhook.NamespaceSelector)
		namespace := cmp.Or(labels[corev1.LabelMetadataName], fmt.Sprintf("probe-%x", crc32.ChecksumIEEE(fmt.Append(nil, labels))))
		c.EnsureNamespace(t, namespace, labels)
		probes = append(probes, Probe{
			Kind:    Admission,
			Name:    webhook.Name,
			cluster: c,
			request: cluster.Request{
				Method: http.MethodPost,
				Path:   candidates[index].collection(namespace) + "?dryRun=All",
				Body:   candidates[index].object(satisfy(webhook.ObjectSelector)),
			},
			receipt: receipt(service.Namespace, service.Name, service.Path),
		})
	}
	return probes
}

// satisfy returns the fewest labels that a selector accepts.
func satisfy(selector *metav1.LabelSelector) map[string]string {
	labels := map[string]string{}
	if selector == nil {
		return labels
	}
	maps.Copy(labels, selector.MatchLabels)
	for _, expression := range selector.MatchExpressions {
		switch expression.Operator {
		case metav1.LabelSelectorOpIn:
			labels[expression.Key] = expression.Values[0]
		case metav1.LabelSelectorOpExists:
			labels[expression.Key] = "any"
		}
	}
	return labels
}
