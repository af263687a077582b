package e2e

import (
	"errors"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/node"
	"certwire.dev/e2e/internal/probe"
)

// cainjector replaced a bundle until 1.19, and has added to it since.
const withoutMerging = "CAInjectorMerging=false"

// stage is a control plane with a node.
type stage struct {
	*cluster.Cluster
	node         *node.Node
	stopInjector func()
}

func newBareStage(t *testing.T) *stage {
	t.Helper()
	c := cluster.Start(t)
	return &stage{Cluster: c, node: node.Start(t, c)}
}

// newStage also runs cert-manager.
func newStage(t *testing.T, injectorGates ...string) *stage {
	t.Helper()
	s := newBareStage(t)
	s.InstallCertManagerAPI(t)
	s.StartController(t)
	s.stopInjector = s.StartInjector(t, injectorGates...)
	return s
}

// awaitWorking returns an install's probes once each of them succeeds.
func (s *stage) awaitWorking(t *testing.T, install manifest.Objects) []probe.Probe {
	t.Helper()
	for _, certificate := range install.OfKind("Certificate") {
		s.AwaitIssued(t, certificate)
	}
	probes := probe.For(t, s.Cluster, install)
	for _, each := range probes {
		await.Success(t, "a first call", func() error {
			_, err := each.Call()
			for _, service := range install.OfKind("Service") {
				err = errors.Join(err, s.node.Pending(service.GetNamespace()))
			}
			return err
		})
	}
	return probes
}

// parallel runs a scenario beside the others of its stage.
func parallel(t *testing.T, name string, scenario func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		scenario(t)
	})
}

// inEachMode runs a scenario once for each way to apply.
func inEachMode(t *testing.T, name string, scenario func(*testing.T, cluster.Mode)) {
	for _, mode := range cluster.Modes {
		parallel(t, name+"/"+string(mode), func(t *testing.T) { scenario(t, mode) })
	}
}
