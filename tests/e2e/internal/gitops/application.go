package gitops

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/manifest"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// It has no finalizer, so its deletion leaves the objects to the test.
const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: %[1]s
  namespace: argocd
spec:
  project: default
  source:
    repoURL: %[2]s
    targetRevision: main
    path: app
  destination:
    server: https://kubernetes.default.svc
    namespace: %[1]s
  syncPolicy:
    automated: {prune: true, selfHeal: true}
`

const refresh = "argocd.argoproj.io/refresh"

// Application has Argo CD's controllers deploy the folder app of a repository.
type Application struct {
	repository *Repository
	// object is nil until it is in the cluster.
	object manifest.Object
}

// applicationStatus names its fields as Argo CD does, but for their case.
type applicationStatus struct {
	Sync       struct{ Status, Revision string }
	Health     struct{ Status string }
	Conditions []struct{ Type, Message string }
	Resources  []struct {
		Group, Version, Kind, Namespace, Name, Status string
		RequiresPruning                               bool
	}
	OperationState struct {
		Phase, Message string
		RetryCount     int
		SyncResult     struct {
			Revision  string
			Resources []struct{ Kind, Name, HookType, HookPhase string }
		}
	}
}

// NewApplication makes a repository with no commit, and an Application for it. The cluster must run Argo CD.
func (f *Flux) NewApplication(t *testing.T, namespace string) (*Repository, *Application) {
	t.Helper()
	r := f.newRepository(t, "cluster/application.yaml", func(_, url string) []byte { return fmt.Appendf(nil, application, namespace, url) })
	return r, &Application{repository: r}
}

// Notify tells Argo CD of a new commit, as a git host's webhook would, and waits for nothing. Reconcile must have run before.
func (a *Application) Notify() {
	a.repository.t.Helper()
	a.repository.Run("kubectl annotate --overwrite --filename=cluster/application.yaml " + refresh + "=normal")
}

// Reconcile waits until the automated sync has applied the latest commit and it is Healthy, and returns its objects but for hooks.
// It need not be Synced: while a manifest holds a caBundle that cainjector adds to, the two take turns to write it.
func (a *Application) Reconcile() (applied manifest.Objects) {
	r := a.repository
	r.t.Helper()
	if a.object == nil {
		r.Run("kubectl create --validate=false --filename=cluster/application.yaml")
		a.object = manifest.Parse(r.t, r.Read("cluster/application.yaml"))[0]
	}
	a.Notify()
	isApplied := func(now applicationStatus) bool {
		return now.Sync.Status == "Synced" || now.OperationState.SyncResult.Revision == now.Sync.Revision
	}
	for _, resource := range a.await(isApplied).Resources {
		// A hook has no status.
		if resource.Status != "" && !resource.RequiresPruning {
			each := &unstructured.Unstructured{}
			each.SetGroupVersionKind(schema.GroupVersionKind{Group: resource.Group, Version: resource.Version, Kind: resource.Kind})
			each.SetNamespace(resource.Namespace)
			each.SetName(resource.Name)
			applied = append(applied, r.flux.Live(r.t, each))
		}
	}
	return applied
}

// Sync does what `argocd app sync` does, even if nothing differs, and the outcome must be Synced.
// It returns the Jobs that ran as hooks, as PHASE/NAME.
func (a *Application) Sync() (jobs []string) {
	a.repository.t.Helper()
	a.repository.Run(`kubectl patch --filename=cluster/application.yaml --type=merge --patch='{"operation": {"sync": {"prune": true}}}'`)
	isSynced := func(now applicationStatus) bool { return now.Sync.Status == "Synced" }
	for _, resource := range a.await(isSynced).OperationState.SyncResult.Resources {
		if resource.Kind == "Job" && resource.HookPhase == "Succeeded" {
			jobs = append(jobs, resource.HookType+"/"+resource.Name)
		}
	}
	return jobs
}

// await fails the test if the last sync failed, even if Argo CD then tried it again with success.
func (a *Application) await(isDone func(applicationStatus) bool) (now applicationStatus) {
	r := a.repository
	r.t.Helper()
	head := strings.TrimSpace(r.Run("git rev-parse HEAD"))
	await.Success(r.t, manifest.ID(a.object), func() error {
		live := r.flux.Live(r.t, a.object)
		var parsed struct{ Status applicationStatus }
		if content, err := live.MarshalJSON(); err != nil || json.Unmarshal(content, &parsed) != nil {
			r.t.Fatalf("cannot read the status of %v", live)
		}
		now = parsed.Status
		operation := now.OperationState
		if operation.RetryCount > 0 || operation.Phase == "Failed" || operation.Phase == "Error" {
			r.t.Fatalf("a sync failed: %+v", operation)
		}
		if live.GetAnnotations()[refresh] != "" || live.Object["operation"] != nil || operation.Phase != "Succeeded" ||
			now.Sync.Revision != head || now.Health.Status != "Healthy" || !isDone(now) {
			return fmt.Errorf("its status is %+v", now)
		}
		return nil
	})
	return now
}

// Detach ends the syncing, and leaves what was applied.
func (a *Application) Detach() {
	if a.object != nil {
		a.repository.flux.Delete(a.repository.t, manifest.Objects{a.object})
	}
}
