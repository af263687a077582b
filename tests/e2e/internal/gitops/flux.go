// Package gitops takes commits to the cluster, with Flux's or Argo CD's controllers, or as Argo CD would.
package gitops

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Flux is a cluster that runs Flux, and the server on loopback from which it takes commits and charts.
type Flux struct {
	*cluster.Cluster
	url, root string
}

// StartFlux runs the controllers and the server until the test ends.
func StartFlux(t *testing.T, c *cluster.Cluster) *Flux {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	root, routes := t.TempDir(), http.NewServeMux()
	routes.Handle("/charts/", http.FileServer(http.Dir(root)))
	routes.Handle("/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	c.StartFlux(t)
	return &Flux{c, server.URL, root}
}

// ServeChart packages a chart under each version, and returns the URL of a Helm repository that has them.
func (f *Flux) ServeChart(t *testing.T, chart string, versions ...string) string {
	t.Helper()
	folder := "charts/" + rand.Text()
	for _, version := range versions {
		f.MustShell(t, f.root, fmt.Sprintf("helm package %q --version=%s --destination=%s", chart, version, folder))
	}
	f.MustShell(t, f.root, "helm repo index "+folder)
	return f.url + "/" + folder
}

// status is what Flux's kinds have in common.
type status struct {
	ObservedGeneration     int64              `json:"observedGeneration"`
	LastHandledReconcileAt string             `json:"lastHandledReconcileAt"`
	Conditions             []metav1.Condition `json:"conditions"`
	Inventory              struct {
		Entries []struct {
			ID      string `json:"id"`
			Version string `json:"v"`
		} `json:"entries"`
	} `json:"inventory"`
}

// request asks a controller to reconcile an object, and returns the token that its status will show.
func (f *Flux) request(object manifest.Object) (token string, err error) {
	at, err := f.PathOf(object)
	if err != nil {
		return "", err
	}
	token = rand.Text()
	patch := map[string]any{"metadata": map[string]any{"annotations": map[string]string{"reconcile.fluxcd.io/requestedAt": token}}}
	return token, f.Do(cluster.Request{Method: http.MethodPatch, Path: at, ContentType: "application/merge-patch+json", Body: patch}).Err
}

// reconcile does what `flux reconcile` does, and returns the objects that were applied, or why it is not Ready.
func (f *Flux) reconcile(t *testing.T, object manifest.Object) (applied manifest.Objects, err error) {
	t.Helper()
	token, err := f.request(object)
	if err != nil {
		return nil, err
	}
	var now status
	var ready *metav1.Condition
	await.Success(t, manifest.ID(object), func() error {
		live := f.Live(t, object)
		now = manifest.As[struct {
			Status status `json:"status"`
		}](t, live).Status
		ready = meta.FindStatusCondition(now.Conditions, "Ready")
		if now.LastHandledReconcileAt != token || ready == nil || ready.Status == metav1.ConditionUnknown ||
			ready.Status == metav1.ConditionTrue && now.ObservedGeneration != live.GetGeneration() {
			return fmt.Errorf("its conditions are %+v", now.Conditions)
		}
		return nil
	})
	if ready.Status != metav1.ConditionTrue {
		return nil, fmt.Errorf("%s: %s", manifest.ID(object), ready.Message)
	}
	for _, entry := range now.Inventory.Entries {
		// An ID is NAMESPACE_NAME_GROUP_KIND, with two underscores for a colon in the name.
		namespace, rest, _ := strings.Cut(entry.ID, "_")
		parts := strings.Split(rest, "_")
		name, group, kind := parts[:len(parts)-2], parts[len(parts)-2], parts[len(parts)-1]
		each := &unstructured.Unstructured{}
		each.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: entry.Version, Kind: kind})
		each.SetNamespace(namespace)
		each.SetName(strings.ReplaceAll(strings.Join(name, "_"), "__", ":"))
		applied = append(applied, f.Live(t, each))
	}
	return applied, nil
}
