package pods

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/gitops"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/probe"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// commit is what the repository holds at one step of a cut-over.
type commit string

const (
	vendor commit = "the vendor's input"
	stage1 commit = "stage 1"
	stage2 commit = "stage 2"
	plain  commit = "the plain output"
	// These change the vendor's version, and certwire is not run.
	bumped  commit = "a bump"
	renamed commit = "a bump that renames the webhook configuration"
)

var stageFlags = map[commit][]string{stage1: {"--set=cutover=1"}, stage2: {"--set=cutover=2"}}

// install is a subject in the cluster, with the way that it gets there.
type install struct {
	*gitops.Flux
	subject
	t      *testing.T
	via    delivery
	source []byte
	calls  []probe.Probe
	// settings are further flags for certwire.
	settings []string

	// objects is the latest release, and applied is all that any release has held.
	objects, applied manifest.Objects
	// seen holds the name of each pod there has been.
	seen sets.Set[string]
}

var installCount atomic.Int32

func newInstall(t *testing.T, flux *gitops.Flux, s subject) *install {
	s.namespace = cmp.Or(s.namespace, fmt.Sprint(s.name, "-", installCount.Add(1)))
	in := &install{Flux: flux, subject: s, t: t, calls: s.probes(flux.Cluster, s.namespace), seen: sets.New[string]()}
	if s.input != nil {
		in.source = adapt(t, s.input(t, s.namespace))
	}
	return in
}

func (in *install) render(c commit) manifest.Objects {
	if c == vendor {
		return manifest.Parse(in.t, in.source)
	}
	return manifest.Parse(in.t, certwire.Rewire(in.t, in.source, slices.Concat(stageFlags[c], in.settings)...))
}

// release takes the cluster to each commit in turn. A reconciler applies a commit again and again,
// so each is applied a second time while the pods roll, and a third time when all is at rest.
func (in *install) release(commits ...commit) {
	in.t.Helper()
	for _, c := range commits {
		in.sync(c)
		in.reconcile()
		in.settle(c)
		in.reconcile()
		in.settle(c)
	}
}

// advance takes the cluster to each stage as a pipeline would: `certwire status` alone says when the next may follow.
func (in *install) advance(stages ...commit) {
	in.t.Helper()
	for _, stage := range stages {
		in.t.Logf("committing %s", stage)
		in.via.publish(stage)
		if flux, isPulled := in.via.(interface{ Notify() }); isPulled {
			flux.Notify()
		} else {
			in.reconcile()
		}
		outcome := in.status(statusLogin, append([]string{"--wait=5m"}, stageFlags[stage]...)...)
		// An unverified APIService has nothing left to do after stage 2, so no next commit is named.
		isOver := in.unverified && stage == stage2
		if outcome.Code != 0 || strings.Contains(outcome.Stdout, "it is safe to") == isOver {
			in.t.Fatalf("%s did not settle: %s", stage, outcome)
		}
		in.t.Logf("%s settled after %.1f s", stage, outcome.Took.Seconds())
		// A pod that the next stage stops must have been seen.
		in.pods()
	}
}

// sync applies a commit once, and does not wait for it to settle.
func (in *install) sync(c commit) {
	in.t.Helper()
	in.t.Logf("applying %s", c)
	in.via.publish(c)
	in.reconcile()
}

// reconcile tries again as a controller would: a webhook that is down can refuse the apply of its own install.
func (in *install) reconcile() {
	in.t.Helper()
	retried := false
	await.Success(in.t, "the apply", func() error {
		objects, err := in.via.apply()
		in.objects, in.applied = objects, append(in.applied, objects.Without(in.applied)...)
		if err != nil && !retried {
			retried = true
			in.t.Logf("the apply failed, and is tried again: %v", err)
		}
		return err
	})
}

func (in *install) pods() []corev1.Pod {
	in.t.Helper()
	list, err := in.Client.CoreV1().Pods(in.namespace).List(in.t.Context(), metav1.ListOptions{})
	if err != nil {
		in.t.Fatal(err)
	}
	pods := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
	for _, pod := range pods {
		in.seen.Insert(pod.Name)
	}
	return pods
}

// remove leaves nothing that the next scenario could find, but for an empty namespace.
func (in *install) remove() {
	if in.t.Failed() {
		in.keepLogs()
	}
	in.via.stop()
	in.Delete(in.t, in.applied.OfKind("HelmRelease"))
	consumers := in.applied.Consumers()
	webhooks := consumers.Without(consumers.OfKind("CustomResourceDefinition"))
	in.Delete(in.t, append(webhooks, in.applied.OfKind("Certificate", "Deployment", "Job")...))
	await.Success(in.t, "the pods to go", func() error {
		if pods := in.pods(); len(pods) > 0 {
			return fmt.Errorf("%s is still there", pods[0].Name)
		}
		return nil
	})
	rest := in.applied.Without(in.applied.OfKind("Namespace"))
	if len(rest) > 0 {
		in.Kubectl(in.t, rest.Stream(in.t), "delete", "--ignore-not-found", "--timeout=2m", "--filename=-")
	}
	in.Kubectl(in.t, nil, "delete", "secrets", "--all", "--namespace="+in.namespace)
}

// keepLogs copies the logs of the pods, which the kubelet deletes with them.
func (in *install) keepLogs() {
	folders, _ := filepath.Glob("/var/log/pods/" + in.namespace + "_*")
	for _, folder := range folders {
		if err := os.CopyFS(filepath.Join("/var/log/failed", filepath.Base(folder)), os.DirFS(folder)); err != nil {
			in.t.Log(err)
		}
	}
}
