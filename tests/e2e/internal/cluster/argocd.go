package cluster

import (
	"fmt"
	"path/filepath"
	"testing"

	"certwire.dev/e2e/internal/host"
)

// The controller needs the first two, and Argo CD's API server would make the project.
const argoSettings = `
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels: {app.kubernetes.io/part-of: argocd}
---
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  labels: {app.kubernetes.io/part-of: argocd}
stringData: {server.secretkey: unused}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: default
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
`

// StartArgoCD runs Argo CD's application controller and repo server, and their Redis, beside the control plane.
// It is for StartWithNode's network namespace, since the controller serves its metrics on every address.
func (c *Cluster) StartArgoCD(t *testing.T) {
	t.Helper()
	c.EnsureNamespace(t, "argocd", nil)
	crds := "--kustomize=" + filepath.Join(host.Module(t, "argocd", "github.com/argoproj/argo-cd/v3"), "manifests/crds")
	c.Kubectl(t, nil, "create", "--validate=false", crds)
	c.awaitEstablished(t, "crd/applications.argoproj.io", "crd/appprojects.argoproj.io")
	c.Kubectl(t, []byte(argoSettings), "create", "--validate=false", "--namespace=argocd", "--filename=-")

	scratch, redis, server := t.TempDir(), freePort(t), freePort(t)
	c.spawn(t, "redis", "redis-server", "--bind", loopback, "--port", fmt.Sprint(redis), "--dir", scratch, "--save", "")
	start := func(component string, flags ...string) {
		c.spawn(t, component, "env", append([]string{
			"TMPDIR=" + scratch, "ARGOCD_ASK_PASS_SOCK=" + c.path("askpass.sock"), "ARGOCD_GPG_ENABLED=false",
			// With this, the destination kubernetes.default.svc is the kubeconfig's cluster.
			"ARGOCD_FAKE_IN_CLUSTER=true",
			"argocd", component, "--logformat=text", fmt.Sprintf("--redis=%s:%d", loopback, redis), fmt.Sprint("--metrics-port=", freePort(t)),
		}, flags...)...)
	}
	start("argocd-repo-server", "--disable-tls", "--address="+loopback, fmt.Sprint("--port=", server), "--metrics-address="+loopback)
	start("argocd-application-controller", "--namespace=argocd", "--repo-server-plaintext", fmt.Sprintf("--repo-server=%s:%d", loopback, server))
}
