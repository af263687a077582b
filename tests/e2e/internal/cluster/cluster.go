// Package cluster starts a real control plane (etcd, kube-apiserver and cert-manager), with or without a real node.
package cluster

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/pki"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"
)

const loopback = "127.0.0.1"

// Cluster is a control plane that lasts as long as the test that started it.
type Cluster struct {
	Client kubernetes.Interface

	dir    string
	ca     pki.Pair
	pair   pki.Pair
	config *rest.Config
	http   *http.Client
}

// The API server opens its connections to Services through this socket, so manifests need no edit to be routed.
const egress = `
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection:
      proxyProtocol: HTTPConnect
      transport: {uds: {udsName: %q}}
`

// Start runs etcd and kube-apiserver on loopback, and returns when they are ready.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := prepare(t)
	c.startAPIServer(t, loopback, freePort(t),
		"--service-cluster-ip-range=127.96.0.0/16",
		"--egress-selector-config-file="+c.write(t, "egress.yaml", fmt.Appendf(nil, egress, c.EgressSocket())),
	)
	return c
}

func prepare(t testing.TB) *Cluster {
	t.Helper()
	// Not t.TempDir: its names are too long for a socket, and a failure needs the logs.
	dir, err := os.MkdirTemp("", "certwire-e2e-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the control plane's logs are in %s", dir)
		} else {
			os.RemoveAll(dir)
		}
	})
	c := &Cluster{dir: dir, ca: pki.NewCA("control plane")}
	c.pair = c.ca.Issue(loopback, nodeAddress)
	return c
}

func (c *Cluster) startAPIServer(t testing.TB, address string, port int, flags ...string) {
	t.Helper()
	token := rand.Text()
	c.connect(t, fmt.Sprintf("https://%s:%d", address, port), token)

	key := c.write(t, "apiserver.key", c.pair.Key)
	c.spawn(t, "kube-apiserver", "kube-apiserver", append(flags,
		"--etcd-servers="+c.startEtcd(t),
		"--bind-address="+address,
		"--advertise-address="+address,
		fmt.Sprint("--secure-port=", port),
		"--endpoint-reconciler-type=none",
		"--tls-cert-file="+c.write(t, "apiserver.crt", c.pair.Cert),
		"--tls-private-key-file="+key,
		"--token-auth-file="+c.write(t, "tokens.csv", []byte(token+",admin,admin,system:masters\n")),
		"--authorization-mode=RBAC",
		"--allow-privileged",
		"--service-account-issuer=https://127.0.0.1",
		"--service-account-key-file="+key,
		"--service-account-signing-key-file="+key,
		"--profiling=false",
	)...)
	await.Success(t, "kube-apiserver", func() error { return c.Do(Request{Path: "/readyz"}).Err })
}

// EgressSocket is where the API server sends an HTTP CONNECT for each connection to a Service.
func (c *Cluster) EgressSocket() string { return c.path("egress.sock") }

func (c *Cluster) startEtcd(t testing.TB) (url string) {
	t.Helper()
	url = fmt.Sprint("http://127.0.0.1:", freePort(t))
	peer := fmt.Sprint("http://127.0.0.1:", freePort(t))
	c.spawn(t, "etcd", "etcd", "--data-dir="+c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	return url
}

func (c *Cluster) connect(t testing.TB, host, token string) {
	t.Helper()
	c.config = &rest.Config{
		Host:            host,
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: c.ca.Cert},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	c.writeKubeconfig(t, c.path("kubeconfig"), token)
	var err error
	if c.http, err = rest.HTTPClientFor(c.config); err != nil {
		t.Fatal(err)
	}
	c.Client = kubernetes.NewForConfigOrDie(c.config)
}

func (c *Cluster) writeKubeconfig(t testing.TB, name, token string) {
	t.Helper()
	err := clientcmd.WriteToFile(kubeconfig.Config{
		Clusters:       map[string]*kubeconfig.Cluster{"e2e": {Server: c.config.Host, CertificateAuthorityData: c.ca.Cert}},
		AuthInfos:      map[string]*kubeconfig.AuthInfo{"user": {Token: token}},
		Contexts:       map[string]*kubeconfig.Context{"e2e": {Cluster: "e2e", AuthInfo: "user"}},
		CurrentContext: "e2e",
	}, name)
	if err != nil {
		t.Fatal(err)
	}
}
