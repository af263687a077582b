package cluster

import (
	"fmt"
	"path/filepath"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/host"
)

// StartFlux runs Flux's source, kustomize and helm controllers beside the control plane.
func (c *Cluster) StartFlux(t *testing.T) {
	t.Helper()
	address := func() string { return fmt.Sprint(loopback, ":", freePort(t)) }
	storage := address()
	controllers := map[string][]string{
		"source-controller":    {"--storage-path=" + t.TempDir(), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"kustomize-controller": nil,
		"helm-controller":      nil,
	}
	c.EnsureNamespace(t, "flux-system", nil)
	// Each controller watches kinds of the others.
	for name := range controllers {
		crds := "--filename=" + filepath.Join(host.Module(t, ".", "github.com/fluxcd/"+name), "config/crd/bases")
		c.Kubectl(t, nil, "create", "--validate=false", crds)
		c.awaitEstablished(t, crds)
	}
	for name, flags := range controllers {
		c.spawn(t, name, "env", append([]string{"RUNTIME_NAMESPACE=flux-system", name, "--metrics-addr=0", "--health-addr=" + address(),
			"--concurrent=8", "--requeue-dependency=2s", "--max-retry-delay=5s"}, flags...)...)
	}
}

// awaitEstablished tries again, since kubectl fails on a CRD that has no conditions yet.
func (c *Cluster) awaitEstablished(t *testing.T, crds ...string) {
	t.Helper()
	await.Success(t, "the CRDs", func() error {
		return c.TryKubectl(nil, append([]string{"wait", "--for=condition=Established"}, crds...)...)
	})
}
