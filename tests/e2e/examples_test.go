package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/probe"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The examples that have no install.yaml and name certwire as a transformer.
var kustomizations = []string{"kubebuilder/config/default"}

func TestExamples(t *testing.T) {
	t.Parallel()
	examples := filepath.Join(repoRoot, "examples")
	installs, _ := filepath.Glob(filepath.Join(examples, "*", "install.yaml"))

	// Examples may share names, so each mode has a cluster and takes them one at a time.
	for _, mode := range cluster.Modes {
		parallel(t, string(mode), func(t *testing.T) {
			s := newStage(t)
			calls, ran := map[probe.Kind]int{}, 0
			try := func(name string, build func(*testing.T) []byte) {
				t.Run(name, func(t *testing.T) {
					ran++
					for _, each := range s.applyTwice(t, mode, build(t)) {
						calls[each.Kind]++
					}
				})
			}
			for _, install := range installs {
				try(filepath.Base(filepath.Dir(install)), func(t *testing.T) []byte { return renderExample(t, install) })
			}
			for _, dir := range kustomizations {
				try(dir, func(t *testing.T) []byte { return kustomize(t, filepath.Join(examples, dir)) })
			}
			figures.Record(t, "%d examples; webhooks and APIs called: %v", ran, calls)
			filtered := ran < len(installs)+len(kustomizations)
			if !filtered && len(calls) < len(probe.Kinds) {
				t.Errorf("the examples do not cover %v", probe.Kinds)
			}
		})
	}
}

func renderExample(t *testing.T, install string) []byte {
	config := filepath.Join(filepath.Dir(install), "certwire.yaml")
	if _, err := os.Stat(config); err == nil {
		return certwire.Rewire(t, host.ReadFile(t, install), "--config="+config)
	}
	return certwire.Rewire(t, host.ReadFile(t, install))
}

func kustomize(t *testing.T, dir string) []byte {
	bin := t.TempDir()
	if err := os.Symlink(os.Getenv("CERTWIRE"), filepath.Join(bin, "certwire")); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", dir)
	command.Env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return host.Output(t, command)
}

// applyTwice installs, calls, applies again and calls again, this time with no second try.
func (s *stage) applyTwice(t *testing.T, mode cluster.Mode, stream []byte) []probe.Probe {
	install := manifest.Parse(t, stream)
	s.Apply(t, mode, stream)
	defer s.uninstall(t, install)
	probes := s.awaitWorking(t, install)
	s.Apply(t, mode, stream)
	for _, each := range probes {
		if _, err := each.Call(); err != nil {
			t.Errorf("after the second apply: %v", err)
		}
	}
	// This flag is the only way to make the API server pass over the host name.
	for _, service := range install.OfKind("APIService") {
		if skips, _, _ := unstructured.NestedBool(s.Live(t, service).Object, "spec", "insecureSkipTLSVerify"); skips {
			t.Errorf("%s is not verified", manifest.ID(service))
		}
	}
	return probes
}

// uninstall also does the part of the namespace controller that the next example could notice.
func (s *stage) uninstall(t *testing.T, install manifest.Objects) {
	namespaces := install.OfKind("Namespace")
	s.Delete(t, install.Consumers())
	s.Delete(t, install.Without(install.Consumers()).Without(namespaces))
	for _, namespace := range namespaces {
		for _, resource := range []schema.GroupVersionResource{
			{Version: "v1", Resource: "secrets"},
			{Group: "cert-manager.io", Version: "v1", Resource: "certificaterequests"},
		} {
			all := cluster.Request{Method: http.MethodDelete, Path: cluster.Collection(resource, namespace.GetName())}
			if err := s.Do(all).Err; err != nil {
				t.Fatal(err)
			}
		}
	}
	s.Delete(t, namespaces)
}
