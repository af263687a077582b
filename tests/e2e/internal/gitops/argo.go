package gitops

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Argo CD applies these kinds first, and in this order.
var firstKinds = []string{"Namespace", "ResourceQuota", "ServiceAccount", "Secret", "ConfigMap", "CustomResourceDefinition",
	"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "Deployment", "Job", "APIService"}

func rank(object manifest.Object) int {
	if index := slices.Index(firstKinds, object.GetKind()); index >= 0 {
		return index
	}
	return len(firstKinds)
}

// SyncAsArgo imitates one wave of an Argo CD sync: the pruning, and then kubectl's apply, client-side unless an object opts out.
func SyncAsArgo(t testing.TB, c *cluster.Cluster, release, dropped manifest.Objects) error {
	for _, object := range dropped {
		if err := prune(c, object); err != nil {
			return err
		}
	}
	release = slices.Clone(release)
	slices.SortStableFunc(release, func(a, b manifest.Object) int { return rank(a) - rank(b) })
	serverSide := release.Where(func(object manifest.Object) bool { return hasOption(object, "ServerSideApply=true") })
	apply := func(objects manifest.Objects, flags ...string) error {
		if len(objects) == 0 {
			return nil
		}
		// To validate, kubectl would download the schemas for each object, which takes longer than all else.
		command := []string{"apply", "--field-manager=argocd-controller", "--validate=false", "--filename=-"}
		return c.TryKubectl(objects.Stream(t), append(command, flags...)...)
	}
	if err := apply(release.Without(serverSide)); err != nil {
		return err
	}
	return apply(serverSide, "--server-side", "--force-conflicts")
}

func prune(c *cluster.Cluster, object manifest.Object) error {
	at, err := c.PathOf(object)
	if err != nil {
		return err
	}
	response := c.Do(cluster.Request{Path: at})
	if response.Status == http.StatusNotFound {
		return nil
	} else if response.Err != nil {
		return response.Err
	}
	live := &unstructured.Unstructured{}
	if err := live.UnmarshalJSON(response.Body); err != nil || hasOption(live, "Prune=false") {
		return err
	}
	return c.Do(cluster.Request{Method: http.MethodDelete, Path: at + "?propagationPolicy=Background"}).Err
}

func hasOption(object manifest.Object, wanted string) bool {
	options := strings.Split(object.GetAnnotations()["argocd.argoproj.io/sync-options"], ",")
	return slices.ContainsFunc(options, func(option string) bool { return strings.TrimSpace(option) == wanted })
}
