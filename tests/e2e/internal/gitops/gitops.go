// Package gitops applies and prunes releases as Flux and Argo CD do.
package gitops

import (
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
)

// Applier is one tool's way to reconcile.
type Applier struct {
	Name string
	// Sync applies a release, and prunes the objects that the release before it had and it has not.
	Sync func(t testing.TB, c *cluster.Cluster, release, dropped manifest.Objects) error
}

// Appliers lists them all.
var Appliers = []Applier{{"flux", syncAsFlux}, {"argo", syncAsArgo}}
