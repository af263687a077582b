// Package probe makes the API server call the servers of an install, and counts the outcomes.
package probe

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/node"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// Kind is one of the API server's three TLS clients.
type Kind string

const (
	Admission  Kind = "admission"
	Conversion Kind = "conversion"
	Aggregated Kind = "aggregated"
)

// Kinds lists them all.
var Kinds = []Kind{Admission, Conversion, Aggregated}

// Probe is a request that the API server cannot answer without calling one webhook or APIService.
type Probe struct {
	Kind Kind
	Name string

	cluster *cluster.Cluster
	request cluster.Request
	receipt string
	// denial is set when the proof of an answer is that the webhook turns the request down.
	denial bool
}

// Answered is a probe for a real server, whose answer is known by a text in the response.
func Answered(c *cluster.Cluster, kind Kind, name string, request cluster.Request, text string) Probe {
	return Probe{Kind: kind, Name: name, cluster: c, request: request, receipt: text}
}

// Denied is a probe for a real webhook, with a request that it must turn down.
func Denied(c *cluster.Cluster, webhook string, request cluster.Request) Probe {
	denial := fmt.Sprintf("admission webhook %q denied the request", webhook)
	return Probe{Kind: Admission, Name: webhook, cluster: c, request: request, receipt: denial, denial: true}
}

// For returns a probe for each webhook and APIService of an install that has been applied.
func For(t testing.TB, c *cluster.Cluster, install manifest.Objects) (probes []Probe) {
	t.Helper()
	for _, consumer := range install.Consumers() {
		switch consumer.GetKind() {
		case "APIService":
			probes = append(probes, aggregated(t, c, consumer)...)
		case "CustomResourceDefinition":
			probes = append(probes, conversion(t, c, consumer)...)
		default:
			probes = append(probes, admission(t, c, consumer, install)...)
		}
	}
	if len(probes) == 0 {
		t.Fatal("the install has nothing to call")
	}
	return probes
}

func (p Probe) String() string { return string(p.Kind) + " " + p.Name }

var serialNumber = regexp.MustCompile(`^[0-9a-f]+`)

// Call succeeds only if the right server answered. A stand-in also gives the serial number of the certificate it presented.
func (p Probe) Call() (serial string, err error) {
	response := p.cluster.Do(p.request)
	if response.Err != nil {
		if p.denial && strings.Contains(response.Err.Error(), p.receipt) {
			return "", nil
		}
		return "", fmt.Errorf("%s: %w", p, response.Err)
	}
	reply := strings.Join(response.Header.Values("Warning"), "\n") + string(response.Body)
	_, rest, found := strings.Cut(reply, p.receipt)
	if !found {
		return "", fmt.Errorf("%s: the server did not answer", p)
	}
	return serialNumber.FindString(rest), nil
}

func receipt(namespace, service string, path *string) string {
	if path == nil {
		path = new("")
	}
	return node.Receipt(namespace+"/"+service, *path)
}

func aggregated(t testing.TB, c *cluster.Cluster, object manifest.Object) []Probe {
	spec := manifest.As[apiregistrationv1.APIService](t, object).Spec
	if spec.Service == nil {
		return nil
	}
	// Not the discovery path, which the aggregator gives up on after five seconds.
	path := "/apis/" + spec.Group + "/" + spec.Version + "/samples/probe"
	return []Probe{{
		Kind:    Aggregated,
		Name:    object.GetName(),
		cluster: c,
		request: cluster.Request{Path: path},
		receipt: receipt(spec.Service.Namespace, spec.Service.Name, &path),
	}}
}
