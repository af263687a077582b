package pods

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const settings = `apiVersion: certwire.dev/v1alpha1
kind: Certwire
metadata:
  name: certs
spec: %s
`

var (
	cutovers = map[commit]string{stage1: "{cutover: 1}", stage2: "{cutover: 2}", plain: "{}"}
	versions = map[commit]string{vendor: "1.0.0", bumped: "1.1.0", renamed: "2.0.0"}
)

// inPlace is a repository that certwire rewrites, and Flux deploys.
type inPlace struct {
	gitHistory
	t *testing.T
	// versioned is the file that holds the vendor's version.
	versioned string
	// report is what the latest render printed.
	report string
}

func newInPlace(in *install, versioned string, content []byte) *inPlace {
	r := &inPlace{t: in.t, versioned: versioned}
	r.gitHistory = gitHistory{Repository: in.NewRepository(in.t), write: r.edit}
	r.Write(versioned, content)
	return r
}

// repository is for the scenarios that are delivered in place.
func (in *install) repository() *inPlace { return in.via.(*inPlace) }

func (r *inPlace) edit(c commit) {
	if spec, isRendered := cutovers[c]; isRendered {
		// Beside a HelmRelease there is no kustomization, so Flux would try to apply this if certwire did not mark it.
		r.Write("app/certwire.yaml", fmt.Appendf(nil, settings, spec))
		r.report = r.Run("certwire render --in-place --build .")
		r.t.Log(r.report)
	} else {
		r.replace("version: "+versions[vendor], "version: "+versions[c])
	}
}

func (r *inPlace) replace(old, new string) {
	r.t.Helper()
	content := r.Read(r.versioned)
	if !bytes.Contains(content, []byte(old)) {
		r.t.Fatalf("%s has no %q:\n%s", r.versioned, old, content)
	}
	r.Write(r.versioned, bytes.ReplaceAll(content, []byte(old), []byte(new)))
}

// keepClientSide undoes, in each later commit, the setting with which certwire has Helm apply server-side.
func (r *inPlace) keepClientSide() {
	r.write = func(c commit) {
		r.edit(c)
		r.replace("serverSideApply: enabled", "serverSideApply: auto")
	}
}

func (r *inPlace) expectReport(text string) {
	r.t.Helper()
	if !strings.Contains(r.report, text) {
		r.t.Fatalf("certwire did not say %q", text)
	}
}

// prefixed is the subject's stream, under a kustomization that renames it.
func prefixed(in *install) delivery {
	r := newInPlace(in, "base/install.yaml", in.source)
	r.Write("base/kustomization.yaml", []byte("resources:\n  - install.yaml\n"))
	r.Write("app/kustomization.yaml", []byte("namePrefix: shop-\nresources:\n  - ../base\n"))
	return r
}

// helmRelease holds the values for testdata/release.yaml.
type helmRelease struct {
	Chart                                      string
	ClientSide, DetectsDrift, CreatesNamespace bool
	// Values is a YAML mapping on one line.
	Values string
}

func (release helmRelease) inPlace(in *install) delivery {
	url := in.ServeChart(in.t, assembleChart(in.t, release.Chart), versions[vendor], versions[bumped], versions[renamed])
	values := fields{"Release": release, "Namespace": in.namespace, "URL": url}
	return newInPlace(in, "app/release.yaml", fill(in.t, "release.yaml", values))
}

// assembleChart puts one way to get a pair together with the server that all the charts share.
func assembleChart(t *testing.T, name string) string {
	t.Helper()
	chart := filepath.Join(t.TempDir(), "chart")
	for _, part := range []string{"common", name} {
		if err := os.CopyFS(chart, os.DirFS(filepath.Join("testdata/charts", part))); err != nil {
			t.Fatal(err)
		}
	}
	return chart
}
