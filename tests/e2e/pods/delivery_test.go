package pods

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"certwire.dev/e2e/internal/gitops"
	"certwire.dev/e2e/internal/manifest"
)

// delivery is one way for commits to reach the cluster.
type delivery interface {
	// publish makes a commit the one that the cluster should hold.
	publish(commit)
	// apply tries once to take the cluster there, and returns the objects of the release.
	apply() (manifest.Objects, error)
	// stop ends any applying in the background.
	stop()
}

// gitHistory is a repository that Flux deploys. It goes back by `git revert`.
type gitHistory struct {
	*gitops.Repository
	// write changes the work tree for a step forward.
	write   func(commit)
	commits []commit
}

func (h *gitHistory) publish(c commit) {
	if n := len(h.commits); n > 1 && h.commits[n-2] == c && h.commits[n-1] != c {
		h.Run(fmt.Sprintf("git revert --no-commit step-%d", n-1))
		h.Run("git commit --allow-empty --message=Revert")
		h.commits = h.commits[:n-1]
		return
	}
	h.commit(c)
}

func (h *gitHistory) commit(c commit) {
	h.write(c)
	h.Run(fmt.Sprintf("git add --all && git commit --allow-empty --message=%q && git tag --force step-%d", c, len(h.commits)))
	h.commits = append(h.commits, c)
}

func (h *gitHistory) apply() (manifest.Objects, error) { return h.Reconcile() }
func (h *gitHistory) stop()                            { h.Detach() }

// fluxStream commits what certwire makes of the vendor's stream.
func fluxStream(in *install) delivery {
	r := in.NewRepository(in.t)
	return &gitHistory{Repository: r, write: func(c commit) { r.Write("app/install.yaml", in.render(c).Stream(in.t)) }}
}

type argo struct {
	in               *install
	release, dropped manifest.Objects
}

func argoStream(in *install) delivery { return &argo{in: in} }

func (a *argo) publish(c commit) {
	previous := a.release
	a.release = a.in.render(c)
	a.dropped = previous.Without(a.release)
}

func (a *argo) apply() (manifest.Objects, error) {
	return a.release, gitops.SyncAsArgo(a.in.t, a.in.Cluster, a.release, a.dropped)
}

func (*argo) stop() {}

// terminal is someone who types a command for each commit. It must work the first time.
type terminal struct {
	in  *install
	dir string
	// first installs the vendor's release, and commands take it on from there.
	first    string
	commands map[commit]string
	release  func(commit) manifest.Objects

	commits []commit
}

func (term *terminal) publish(c commit) { term.commits = append(term.commits, c) }

func (term *terminal) apply() (manifest.Objects, error) {
	c := term.commits[len(term.commits)-1]
	line := term.commands[c]
	if slices.Equal(term.commits, []commit{vendor}) {
		line = term.first
	}
	term.in.MustShell(term.in.t, term.dir, line)
	return term.release(c), nil
}

func (*terminal) stop() {}

// kubectlByHand types the manual's commands, on an install that was first applied client-side.
func kubectlByHand(in *install) delivery {
	const apply = "kubectl apply --server-side --force-conflicts -f "
	dir := in.t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "install.yaml"), in.source, 0o600); err != nil {
		in.t.Fatal(err)
	}
	return &terminal{in: in, dir: dir, release: in.render, first: "kubectl apply -f install.yaml", commands: map[commit]string{
		vendor: apply + "install.yaml",
		stage1: "certwire render --set cutover=1 install.yaml | " + apply + "-",
		stage2: "certwire render --set cutover=2 install.yaml | " + apply + "-",
		plain:  "certwire render install.yaml | " + apply + "-",
	}}
}

// helmByHand types the manual's commands, on a release of the lookup chart that was first installed client-side.
func helmByHand(in *install) delivery {
	const (
		upgrade = "helm upgrade shop ./chart --namespace shop --server-side=true --force-conflicts"
		wired   = upgrade + " --post-renderer certwire --post-renderer-args=--namespace=shop"
	)
	in.MustShell(in.t, "../../..", "helm plugin install examples/helm/plugin")
	dir := filepath.Dir(assembleChart(in.t, "lookup"))
	release := func(commit) manifest.Objects {
		objects := manifest.Parse(in.t, []byte(in.MustShell(in.t, dir, "helm get manifest shop --namespace shop")))
		for _, object := range objects.Without(objects.Consumers()) {
			object.SetNamespace(in.namespace)
		}
		return objects
	}
	return &terminal{in: in, dir: dir, release: release,
		first: "helm upgrade --install shop ./chart --namespace shop --create-namespace --server-side=false",
		commands: map[commit]string{
			vendor: upgrade,
			stage1: wired + " --post-renderer-args=--set=cutover=1",
			stage2: wired + " --post-renderer-args=--set=cutover=2",
			plain:  wired,
		}}
}
