package gitops

import (
	"slices"
	"testing"
	"time"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// syncAsFlux calls kustomize-controller's own library: a forced server-side apply, and then the pruning.
func syncAsFlux(t testing.TB, c *cluster.Cluster, release, dropped manifest.Objects) error {
	kube, err := client.New(c.Config(), client.Options{})
	if err != nil {
		return err
	}
	manager := ssa.NewResourceManager(kube, polling.NewStatusPoller(kube, kube.RESTMapper(), polling.Options{}),
		ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	manager.SetConcurrency(4)

	// The library edits and sorts what it is given.
	release = slices.Clone(release)
	for i, object := range release {
		release[i] = object.DeepCopy()
	}
	if err := normalize.UnstructuredList(release); err != nil {
		return err
	}
	applying := ssa.DefaultApplyOptions()
	applying.WaitInterval = 250 * time.Millisecond
	if _, err := manager.ApplyAllStaged(t.Context(), release, applying); err != nil {
		return err
	}
	pruning := ssa.DefaultDeleteOptions()
	pruning.Exclusions = map[string]string{"kustomize.toolkit.fluxcd.io/prune": "disabled"}
	_, err = manager.DeleteAll(t.Context(), dropped, pruning)
	return err
}
