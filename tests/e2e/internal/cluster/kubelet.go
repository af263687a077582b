package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/pki"
)

// The bridge that pods/isolate makes holds this address. It is also the first Service address,
// so pods reach the API server without kube-proxy.
const nodeAddress = "10.96.0.1"

const pauseImage = "registry.example.com/pause:1"

const containerdConfig = `
version = 2
root = "/var/lib/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = %q
  restrict_oom_score_adj = true
  disable_cgroup = true
  disable_apparmor = true
  cni = {bin_dir = %q, conf_dir = %q}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {BinaryName = %q}
`

// The cgroups are mounted read-only, which runc accepts only in this mode.
const rootlessRunc = `#!/bin/sh
exec runc --rootless=true "$@"
`

const networkConfig = `{
  "cniVersion": "0.4.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge",
    "bridge": "pods0",
    "ipam": {"type": "host-local", "ranges": [[{"subnet": "10.96.0.0/16", "rangeStart": "10.96.1.1"}]]}
  }]
}`

const kubeletConfig = `
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: %q
tlsCertFile: %q
tlsPrivateKeyFile: %q
authentication: {x509: {clientCAFile: %q}}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
protectKernelDefaults: true
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
makeIPTablesUtilChains: false
resolvConf: ""
volumePluginDir: /var/lib/volume-plugins
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
`

// StartWithNode runs a one-node cluster, all but its kubelet. It must be called inside the namespaces of pods/isolate.
func StartWithNode(t testing.TB) *Cluster {
	t.Helper()
	c := prepare(t)
	proxyCA := pki.NewCA("front proxy")
	proxy := proxyCA.IssueClient("aggregator")
	kubeletClient := c.ca.IssueClient("kube-apiserver")
	ca := c.write(t, "ca.crt", c.ca.Cert)
	c.startAPIServer(t, nodeAddress, 443,
		"--service-cluster-ip-range=10.96.0.0/24",
		"--enable-aggregator-routing",
		// It would taint the node as not ready, which only the lifecycle controller undoes.
		"--disable-admission-plugins=TaintNodesByCondition",
		"--client-ca-file="+ca,
		"--requestheader-client-ca-file="+c.write(t, "proxy-ca.crt", proxyCA.Cert),
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--proxy-client-cert-file="+c.write(t, "proxy.crt", proxy.Cert),
		"--proxy-client-key-file="+c.write(t, "proxy.key", proxy.Key),
		// A port-forward goes through the kubelet, and the node's name does not resolve.
		"--kubelet-preferred-address-types=InternalIP",
		"--kubelet-client-certificate="+c.write(t, "kubelet-client.crt", kubeletClient.Cert),
		"--kubelet-client-key="+c.write(t, "kubelet-client.key", kubeletClient.Key),
	)
	await.Success(t, "the API server's rights on the kubelet", func() error {
		return c.TryKubectl(nil, "create", "clusterrolebinding", "kube-apiserver", "--clusterrole=system:kubelet-api-admin", "--user=kube-apiserver")
	})
	kubeconfig := "--kubeconfig=" + c.path("kubeconfig")
	c.spawn(t, "kube-scheduler", "kube-scheduler", kubeconfig, "--leader-elect=false", "--secure-port=0")
	// On a busy machine the lifecycle controller would take the only node for dead.
	c.spawn(t, "kube-controller-manager", "kube-controller-manager", kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers=*,-node-lifecycle-controller", "--root-ca-file="+ca, "--flex-volume-plugin-dir=/var/lib/volume-plugins")

	c.startContainerd(t)
	return c
}

// StartKubelet runs the kubelet, with further lines of configuration, until the test ends.
func (c *Cluster) StartKubelet(t testing.TB, settings ...string) {
	t.Helper()
	config := fmt.Sprintf(kubeletConfig, nodeAddress, c.path("apiserver.crt"), c.path("apiserver.key"), c.path("ca.crt"))
	config += strings.Join(settings, "\n")
	c.spawn(t, "kubelet", "kubelet", "--kubeconfig="+c.path("kubeconfig"), "--config="+c.write(t, "kubelet.yaml", []byte(config)),
		"--hostname-override=node", "--node-ip="+nodeAddress)
	await.Success(t, "the node", func() error {
		return c.TryKubectl(nil, "wait", "node/node", "--for=condition=Ready")
	})
}

func (c *Cluster) startContainerd(t testing.TB) {
	t.Helper()
	containerd, err := exec.LookPath("containerd")
	if err != nil {
		t.Fatal(err)
	}
	runc := c.write(t, "runc", []byte(rootlessRunc))
	if err := os.Chmod(runc, 0o700); err != nil {
		t.Fatal(err)
	}
	c.write(t, "pods.conflist", []byte(networkConfig))
	plugins := filepath.Join(filepath.Dir(containerd), "cni-plugins")
	config := fmt.Appendf(nil, containerdConfig, pauseImage, plugins, c.dir, runc)
	c.spawn(t, "containerd", "containerd", "--config="+c.write(t, "containerd.toml", config))
	await.Success(t, "containerd", func() error { return c.command("ctr", "version").Run() })
	c.LoadImage(t, pauseImage, "pause", "/pause")
}
