package gitops

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
)

// Orphan leaves the objects to the test, as Flux would delete a namespace that the next scenario needs.
const bootstrap = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: %[1]s
  namespace: flux-system
spec:
  url: %[2]s
  ref: {branch: main}
  interval: 10m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %[1]s
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: %[1]s}
  path: ./app
  prune: true
  deletionPolicy: Orphan
  interval: 10m
  retryInterval: 5s
`

// Repository is a git repository whose folder app is deployed by Flux, or by an Application.
type Repository struct {
	flux *Flux
	t    *testing.T
	dir  string
	// sync is the GitRepository and the Kustomization, once they are in the cluster.
	sync manifest.Objects
}

// NewRepository makes one with no commit. The server reads its work tree's .git, so a commit needs no push.
func (f *Flux) NewRepository(t *testing.T) *Repository {
	t.Helper()
	return f.newRepository(t, "cluster/flux.yaml", func(name, url string) []byte { return fmt.Appendf(nil, bootstrap, "repository-"+name, url) })
}

// newRepository starts with one file, which holds the objects that deploy the repository.
func (f *Flux) newRepository(t *testing.T, file string, deployer func(name, url string) []byte) *Repository {
	t.Helper()
	name := strings.ToLower(rand.Text()[:8])
	r, url := &Repository{flux: f, t: t, dir: filepath.Join(f.root, name)}, f.url+"/"+name
	r.Write(file, deployer(name, url))
	r.Run("git init --initial-branch=main && git config user.name Test && git config user.email test@example.com && git remote add origin " + url)
	return r
}

// Run runs a command line at the top of the work tree, and returns all that it printed.
func (r *Repository) Run(line string) string {
	r.t.Helper()
	return r.flux.MustShell(r.t, r.dir, line)
}

// Read returns a file of the work tree.
func (r *Repository) Read(name string) []byte {
	r.t.Helper()
	return host.ReadFile(r.t, filepath.Join(r.dir, name))
}

// Write puts a file in the work tree.
func (r *Repository) Write(name string, content []byte) {
	r.t.Helper()
	name = filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(name, content, 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// Reconcile has Flux fetch and apply the latest commit, and returns what it and its HelmReleases now hold in the cluster.
func (r *Repository) Reconcile() (applied manifest.Objects, err error) {
	r.t.Helper()
	if r.sync == nil {
		r.sync = manifest.Parse(r.t, r.Read("cluster/flux.yaml"))
		r.Run("kubectl create --validate=false --filename=cluster/flux.yaml")
	}
	for pending := r.sync; len(pending) > 0; pending = pending[1:] {
		objects, err := r.flux.reconcile(r.t, pending[0])
		if err != nil {
			return applied, err
		}
		applied = append(applied, objects...)
		pending = append(pending, objects.OfKind("HelmRelease")...)
	}
	return applied, nil
}

// Notify tells Flux of a new commit, as a git host's webhook would, and waits for nothing. Reconcile must have run before.
func (r *Repository) Notify() {
	r.t.Helper()
	if _, err := r.flux.request(r.sync.OfKind("GitRepository")[0]); err != nil {
		r.t.Fatal(err)
	}
}

// Detach ends the reconciling, and leaves what was applied.
func (r *Repository) Detach() { r.flux.Delete(r.t, r.sync) }
