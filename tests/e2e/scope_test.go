package e2e

import (
	"fmt"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/node"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestScope(t *testing.T) {
	t.Parallel()
	// There is no node yet, so the webhook is down.
	s := &stage{Cluster: cluster.Start(t)}
	s.InstallCertManagerAPI(t)
	s.EnsureNamespace(t, "tenant", nil)

	f := newFixture(t, "pod-guard")
	webhook := "pods." + f.Namespace + ".example.com"
	template := manifest.As[appsv1.Deployment](t, manifest.Parse(t, f.stream).OfKind("Deployment")[0]).Spec.Template
	own := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "hook", Namespace: f.Namespace, Labels: template.Labels}, Spec: template.Spec}
	tenant := own.DeepCopy()
	tenant.Namespace, tenant.Spec.ServiceAccountName = "tenant", "default"

	create := func(pod *corev1.Pod) error {
		_, err := s.Client.CoreV1().Pods(pod.Namespace).Create(t.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err
	}
	refused := func(pod *corev1.Pod) error {
		if err := create(pod); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("failed calling webhook %q", webhook)) {
			return fmt.Errorf("the pod in %s was not refused for want of the webhook: %v", pod.Namespace, err)
		}
		return nil
	}

	// Unasked, certwire narrows nothing, so the deadlock is still there.
	s.Apply(t, cluster.ClientSide, certwire.Rewire(t, f.stream))
	await.Success(t, "the deadlock", func() error { return refused(own) })

	scoped := certwire.Rewire(t, f.stream, certwire.Configured(t, "{scope: [{webhook: "+webhook+"}]}"))
	s.Apply(t, cluster.ClientSide, scoped)
	await.Success(t, "the webhook's own pod to be admitted", func() error { return create(own) })
	if err := refused(tenant); err != nil {
		t.Error(err)
	}

	// Once it runs, the webhook answers for the other namespaces.
	s.node = node.Start(t, s.Cluster)
	s.StartController(t)
	s.StartInjector(t)
	s.awaitWorking(t, manifest.Parse(t, scoped))
}
