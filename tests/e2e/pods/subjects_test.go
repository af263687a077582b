package pods

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"
	"text/template"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/pki"
	"certwire.dev/e2e/internal/probe"
)

// subject is an install as its vendor ships it, and the way to call it.
type subject struct {
	name string
	// namespace is the vendor's. If it is empty, each scenario takes one of its own and they can run at once.
	namespace string
	programs  []program
	input     input
	probes    func(c *cluster.Cluster, namespace string) []probe.Probe
	// scenarios run while cainjector does, and inTurn start without it.
	scenarios, inTurn []scenario
	// beforeCertManager run while the cluster does not know its kinds.
	beforeCertManager []scenario

	// controllers starts those that only this subject needs, if any.
	controllers func(*cluster.Cluster, *testing.T)
	// alone is for webhooks that would intercept the other subjects' requests.
	alone bool
	// unverified is for an APIService that starts with insecureSkipTLSVerify and a made-up pair.
	unverified bool
	// rotator is the ServiceAccount whose rights `rbac: trim` is tried on, if any.
	rotator string
}

// input gives an install as one stream. A chart has none.
type input func(t *testing.T, namespace string) []byte

// program is what the containers of an image run, by its name on PATH and its path in the image.
// An image with no tag takes the one in the subject's input.
type program struct{ image, name, entrypoint string }

var (
	webhook  = program{"registry.example.com/hook:1.0.0", "webhook", "/webhook"}
	certgen  = program{"registry.example.com/certgen:1.0.0", "certgen", "/certgen"}
	readOnce = program{"registry.example.com/read-once:1.0.0", "readonce", "/readonce"}
)

var streamSubjects = []subject{
	{
		name:      "inline",
		programs:  []program{webhook},
		scenarios: streamScenarios,
		inTurn:    lateInjector,
		input:     inlinePair("inline.yaml", "hook"),
		probes:    inlineProbes,
	},
	certgenSubject("job", "cert", "key"),
	certgenSubject("job-tls-keys", "tls.crt", "tls.key"),
	{
		name:      "read-once",
		scenarios: readOnceScenarios,
		programs:  []program{readOnce, certgen},
		input: func(t *testing.T, namespace string) []byte {
			stream := fixture{Namespace: namespace, CertName: "cert", KeyName: "key"}.fill(t, "job.yaml")
			return bytes.ReplaceAll(stream, []byte(webhook.image), []byte(readOnce.image))
		},
		probes: webhookProbes,
	},
	{
		name:      "jobset",
		namespace: "jobset-system",
		rotator:   "jobset-controller-manager",
		scenarios: append([]scenario{{"flux/trimmed", fluxStream, trimmed}}, streamScenarios...),
		inTurn:    lateInjector,
		programs:  []program{{"us-central1-docker.pkg.dev/k8s-staging-images/jobset/jobset", "jobset", "/manager"}},
		input:     kustomization(".", "sigs.k8s.io/jobset", "config/default"),
		// It passes through the mutating webhook first, which fails closed too.
		probes: func(c *cluster.Cluster, _ string) []probe.Probe {
			const version = "jobset.x-k8s.io/v1alpha2"
			spec := map[string]any{"successPolicy": map[string]any{"operator": "All", "targetReplicatedJobs": []string{"missing"}}}
			return []probe.Probe{probe.Denied(c, "vjobset.kb.io", dryRun("/apis/"+version+"/namespaces/default/jobsets", version, "JobSet", nil, spec))}
		},
	},
	{
		name:      "gatekeeper",
		namespace: "gatekeeper-system",
		alone:     true,
		scenarios: streamScenarios,
		inTurn:    lateInjector,
		programs:  []program{{"openpolicyagent/gatekeeper", "gatekeeper", "/manager"}},
		input: func(t *testing.T, _ string) []byte {
			return host.ReadFile(t, filepath.Join(host.Module(t, "gatekeeper", "github.com/open-policy-agent/gatekeeper/v3"), "deploy/gatekeeper.yaml"))
		},
		probes: func(c *cluster.Cluster, _ string) []probe.Probe {
			exempt := map[string]string{"admission.gatekeeper.sh/ignore": "yes"}
			return []probe.Probe{probe.Denied(c, "check-ignore-label.gatekeeper.sh", dryRun("/api/v1/namespaces", "v1", "Namespace", exempt, nil))}
		},
	},
	{
		name:       "metrics-server",
		namespace:  "kube-system",
		unverified: true,
		scenarios:  streamScenarios,
		programs:   []program{{"registry.k8s.io/metrics-server/metrics-server", "metrics-server", "/metrics-server"}},
		input:      kustomization("metrics-server", "sigs.k8s.io/metrics-server", "manifests/overlays/release"),
		probes: func(c *cluster.Cluster, _ string) []probe.Probe {
			nodes := cluster.Request{Path: "/apis/metrics.k8s.io/v1beta1/nodes"}
			return []probe.Probe{probe.Answered(c, probe.Aggregated, "metrics.k8s.io", nodes, "NodeMetricsList")}
		},
	},
}

func certgenSubject(name, certName, keyName string) subject {
	return subject{
		name:      name,
		programs:  []program{webhook, certgen},
		scenarios: streamScenarios,
		inTurn:    lateInjector,
		input: func(t *testing.T, namespace string) []byte {
			return fixture{Namespace: namespace, CertName: certName, KeyName: keyName}.fill(t, "job.yaml")
		},
		probes: webhookProbes,
	}
}

func inlinePair(template, service string) input {
	return func(t *testing.T, namespace string) []byte {
		ca := pki.NewCA("old CA")
		return fixture{namespace, "tls.crt", "tls.key", ca, ca.Issue(service + "." + namespace + ".svc")}.fill(t, template)
	}
}

func webhookProbes(c *cluster.Cluster, namespace string) []probe.Probe {
	request := dryRun("/api/v1/namespaces/default/configmaps", "v1", "ConfigMap", map[string]string{"probe": namespace}, nil)
	return []probe.Probe{probe.Denied(c, "validate."+namespace+".example.com", request)}
}

func inlineProbes(c *cluster.Cluster, namespace string) []probe.Probe {
	// The object is converted to the stored version and back, even in a dry run.
	version := namespace + ".example.com/v2"
	pebble := dryRun("/apis/"+version+"/namespaces/"+namespace+"/pebbles", version, "Pebble", nil, nil)
	return append(webhookProbes(c, namespace), probe.Answered(c, probe.Conversion, "pebbles", pebble, version))
}

func dryRun(collection, apiVersion, kind string, labels map[string]string, spec any) cluster.Request {
	object := map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": "probe", "labels": labels}}
	if spec != nil {
		object["spec"] = spec
	}
	return cluster.Request{Method: http.MethodPost, Path: collection + "?dryRun=All", Body: object}
}

func kustomization(requiredIn, module, dir string) input {
	return func(t *testing.T, _ string) []byte {
		return host.Output(t, exec.Command("kustomize", "build", filepath.Join(host.Module(t, requiredIn, module), dir)))
	}
}

// fixture holds the values for a template in testdata.
type fixture struct {
	Namespace, CertName, KeyName string
	CA, Pair                     pki.Pair
}

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"base64": base64.StdEncoding.EncodeToString}).
	ParseGlob("testdata/*.yaml"))

func (f fixture) fill(t *testing.T, name string) []byte { return fill(t, name, f) }

func fill(t *testing.T, name string, values any) []byte {
	t.Helper()
	var stream bytes.Buffer
	if err := templates.ExecuteTemplate(&stream, name, values); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}
