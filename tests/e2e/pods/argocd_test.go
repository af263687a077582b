package pods

import (
	"slices"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/gitops"
	"certwire.dev/e2e/internal/manifest"
)

// argoCDSubject is deployed by Argo CD's own controllers. The scenarios named argo/ only imitate them.
var argoCDSubject = subject{
	name: "argocd",
	// The controller lists every kind, so another subject's conversion webhook could hold it up.
	alone:       true,
	controllers: (*cluster.Cluster).StartArgoCD,
	programs:    []program{webhook, certgen},
	input:       inWaves(certgenSubject("", "cert", "key").input),
	probes:      webhookProbes,
	scenarios: []scenario{
		{"directory", argoDirectory, stagesAndSyncs(certgenHooks...)},
		{"kustomization", argoKustomization, stagesAndSyncs(certgenHooks...)},
		{"inline-pair", argoInlinePair, stagesAndSyncs()},
	},
}

var certgenHooks = []string{"PreSync/make-pair", "PostSync/publish-ca"}

// inWaves gives a server three waves, and makes hooks of any certgen Jobs, in Helm's words and in Argo CD's.
func inWaves(original input) input {
	const wave = "argocd.argoproj.io/sync-wave"
	helmHook := func(events, weight string) map[string]string {
		return map[string]string{"helm.sh/hook": events, "helm.sh/hook-weight": weight, "helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded"}
	}
	return func(t *testing.T, namespace string) []byte {
		objects := manifest.Parse(t, original(t, namespace))
		for _, object := range objects {
			switch kind := object.GetKind(); {
			case kind == "Deployment":
				object.SetAnnotations(map[string]string{wave: "1"})
			case kind == "ValidatingWebhookConfiguration":
				object.SetAnnotations(map[string]string{wave: "2"})
			case kind == "ServiceAccount" || kind == "ClusterRole" || kind == "ClusterRoleBinding":
				object.SetAnnotations(helmHook("pre-install,pre-upgrade,post-install,post-upgrade", "-1"))
			case object.GetName() == "make-pair":
				object.SetAnnotations(helmHook("pre-install,pre-upgrade", "0"))
			case object.GetName() == "publish-ca":
				object.SetAnnotations(map[string]string{"argocd.argoproj.io/hook": "PostSync", "argocd.argoproj.io/hook-delete-policy": "HookSucceeded"})
			}
		}
		return objects.Stream(t)
	}
}

// application is a repository that certwire rewrites, and Argo CD deploys.
type application struct {
	*inPlace
	*gitops.Application
}

func newApplication(in *install, versioned string) application {
	repository, deployer := in.NewApplication(in.t, in.namespace)
	r := &inPlace{t: in.t, versioned: versioned}
	r.gitHistory = gitHistory{Repository: repository, write: r.edit}
	r.Write(versioned, in.source)
	return application{r, deployer}
}

func (a application) apply() (manifest.Objects, error) { return a.Reconcile(), nil }
func (a application) stop()                            { a.Detach() }

func argoDirectory(in *install) delivery { return newApplication(in, "app/install.yaml") }

func argoKustomization(in *install) delivery {
	a := newApplication(in, "base/install.yaml")
	a.Write("base/kustomization.yaml", []byte("resources:\n  - install.yaml\n"))
	a.Write("app/kustomization.yaml", []byte("resources:\n  - ../base\n"))
	return a
}

// argoInlinePair has a caBundle that Argo CD first applies client-side, and must hand over to cainjector.
func argoInlinePair(in *install) delivery {
	in.source = adapt(in.t, inWaves(inlinePair("pair.yaml", "hook"))(in.t, in.namespace))
	return argoDirectory(in)
}

// stagesAndSyncs also syncs by hand at each end of the cut-over. Only the vendor's input may then run hooks.
func stagesAndSyncs(vendorHooks ...string) func(*install) {
	return func(in *install) {
		syncRuns := func(name string, wanted ...string) {
			in.expectNoFailure(name, func() {
				if ran := in.via.(application).Sync(); !slices.Equal(ran, wanted) {
					in.t.Errorf("%s ran the hooks %v, and not %v", name, ran, wanted)
				}
			})
		}
		throughStages(in, func() {
			syncRuns("a sync of the plain output")
			in.expectLeafServed()
		})
		syncRuns("a sync of the vendor's input", vendorHooks...)
	}
}
