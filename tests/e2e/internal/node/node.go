// Package node is the suite's stand-in for kubelet, Service network and server image.
// It knows only what the API server holds, so it serves what a rendered workload really says.
package node

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"certwire.dev/e2e/internal/cluster"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
)

// Lag is how late a pod sees a changed Secret, and how long a replacement takes to become ready.
// A real kubelet needs a minute or more for the first.
const Lag = 3 * time.Second

// Node runs one pod for each Deployment, StatefulSet and DaemonSet.
type Node struct {
	cluster *cluster.Cluster
	cache   informers.SharedInformerFactory

	mu        sync.Mutex
	workloads map[types.UID]*workload
	holds     map[string]int
}

// workload is a rolling update of one replica: the old pod serves until the next is ready.
type workload struct {
	namespace, name string
	serving, next   *pod
}

// Start runs a node until the test ends.
func Start(t testing.TB, c *cluster.Cluster) *Node {
	t.Helper()
	n := &Node{cluster: c, cache: informers.NewSharedInformerFactory(c.Client, 0), holds: map[string]int{}}
	core, apps := n.cache.Core().V1(), n.cache.Apps().V1()
	core.Secrets().Informer()
	core.Services().Informer()
	apps.Deployments().Informer()
	apps.StatefulSets().Informer()
	apps.DaemonSets().Informer()
	ctx := t.Context()
	n.cache.Start(ctx.Done())
	n.listen(t)
	go n.run(ctx)
	return n
}

func (n *Node) run(ctx context.Context) {
	published := map[types.UID]bool{}
	for ctx.Err() == nil {
		n.syncPods()
		n.publishEndpoints(ctx, published)
		time.Sleep(100 * time.Millisecond)
	}
}

func (n *Node) syncPods() {
	n.mu.Lock()
	defer n.mu.Unlock()
	remaining := map[types.UID]*workload{}
	sync := func(uid types.UID, namespace, name string, template *corev1.PodTemplateSpec) {
		w := n.workloads[uid]
		if w == nil {
			w = &workload{namespace: namespace, name: name}
		}
		remaining[uid] = w
		n.roll(w, template)
	}
	// A lister reads memory, and cannot fail.
	apps := n.cache.Apps().V1()
	deployments, _ := apps.Deployments().Lister().List(labels.Everything())
	for _, each := range deployments {
		sync(each.UID, each.Namespace, each.Name, &each.Spec.Template)
	}
	statefulSets, _ := apps.StatefulSets().Lister().List(labels.Everything())
	for _, each := range statefulSets {
		sync(each.UID, each.Namespace, each.Name, &each.Spec.Template)
	}
	daemonSets, _ := apps.DaemonSets().Lister().List(labels.Everything())
	for _, each := range daemonSets {
		sync(each.UID, each.Namespace, each.Name, &each.Spec.Template)
	}
	n.workloads = remaining
}

func (n *Node) roll(w *workload, template *corev1.PodTemplateSpec) {
	runs := func(p *pod) bool { return p != nil && equality.Semantic.DeepEqual(p.template, template) }
	if runs(w.serving) {
		w.next = nil
	} else if !runs(w.next) {
		w.next = &pod{template: template}
	}
	due := func(since time.Time) bool { return time.Since(since) >= Lag && n.holds[w.namespace] == 0 }
	secrets := n.cache.Core().V1().Secrets().Lister().Secrets(w.namespace)
	for _, p := range []*pod{w.serving, w.next} {
		if p != nil {
			p.syncVolumes(secrets, due)
		}
	}
	if next := w.next; next != nil && next.files != nil && (w.serving == nil || due(next.started)) {
		w.serving, w.next = next, nil
	}
}

// Outlast stretches the lag in a namespace, if need be, until a step has finished. The step is one
// that a real kubelet's lag always outlasts, but that can take longer than Lag on a busy machine.
func (n *Node) Outlast(namespace string, step func()) {
	hold := func(change int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.holds[namespace] += change
	}
	hold(1)
	defer hold(-1)
	step()
}

// Pending says why pods in a namespace have not started, or returns nil.
func (n *Node) Pending(namespace string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	var reasons []error
	for _, w := range n.workloads {
		if w.namespace == namespace && w.next != nil {
			reasons = append(reasons, fmt.Errorf("the pod of %s is starting (mount error: %v)", w.name, w.next.mountError))
		}
	}
	return errors.Join(reasons...)
}
