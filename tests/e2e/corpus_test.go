package e2e

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	"sigs.k8s.io/yaml"
)

// Real installs belong to other projects, so they are kept beside the repository and not in it.
const corpus = repoRoot + "/../shared/corpus"

func TestCorpus(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(filepath.Dir(corpus)); os.IsNotExist(err) {
		figures.Record(t, "NOT RUN: there is no ../shared beside the repository")
		t.Skip("there is no ../shared beside the repository")
	}
	cases, _ := filepath.Glob(filepath.Join(corpus, "*", "case.yaml"))
	c := cluster.Start(t)
	c.InstallCertManagerAPI(t)

	run := dryRuns{cluster: c, verdicts: map[string]error{}, accepted: map[string]int{}, refusedBefore: map[string]int{}}
	for _, file := range cases {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) { run.install(t, filepath.Dir(file)) })
	}
	for _, setting := range corpusSettings {
		figures.Record(t, "%d installs, %s: %d added or edited objects accepted, %d refused as before",
			len(cases), setting, run.accepted[setting], run.refusedBefore[setting])
	}
	if len(run.accepted) == 0 {
		t.Error("nothing was accepted")
	}
}

var corpusSettings = []string{"provider=cert-manager", "provider=offline", "existing=harden"}

type dryRuns struct {
	cluster                 *cluster.Cluster
	verdicts                map[string]error
	accepted, refusedBefore map[string]int
}

func (d *dryRuns) install(t *testing.T, dir string) {
	var about struct{ Source struct{ Namespace string } }
	if err := yaml.Unmarshal(host.ReadFile(t, filepath.Join(dir, "case.yaml")), &about); err != nil {
		t.Fatal(err)
	}
	var flags []string
	if about.Source.Namespace != "" {
		flags = append(flags, "--namespace="+about.Source.Namespace)
	}
	input := host.ReadFile(t, filepath.Join(dir, "input.yaml"))
	before := manifest.Parse(t, input)

	for _, setting := range corpusSettings {
		rendered := certwire.Render(t, input, append(flags, "--set="+setting)...)
		if bytes.Equal(rendered, input) {
			continue
		}
		for _, object := range manifest.Parse(t, rendered) {
			was := before.Find(object)
			if reflect.DeepEqual(was, object) {
				continue
			}
			switch err := d.verdict(t, object); {
			case err == nil:
				d.accepted[setting]++
			case was != nil && d.verdict(t, was) != nil:
				d.refusedBefore[setting]++
				t.Logf("%s: %s was refused before as well: %v", setting, manifest.ID(object), err)
			default:
				t.Errorf("%s: %s: %v", setting, manifest.ID(object), err)
			}
		}
	}
}

// verdict asks once about each object, since the settings share most of their output and large CRDs are slow.
func (d *dryRuns) verdict(t *testing.T, object manifest.Object) error {
	key := string(manifest.Objects{object}.Stream(t))
	if _, asked := d.verdicts[key]; !asked {
		d.cluster.EnsureNamespace(t, cmp.Or(object.GetNamespace(), "default"), nil)
		d.verdicts[key] = d.cluster.DryRun(object)
	}
	return d.verdicts[key]
}
