package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"text/template"

	"certwire.dev/e2e/internal/pki"
)

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"base64": base64.StdEncoding.EncodeToString}).
	ParseGlob("testdata/*.yaml"))

var fixtureCount atomic.Int32

// fixture is an install as its vendor would ship it: testdata/server.yaml and the parts that a test names.
type fixture struct {
	Namespace string
	// CA and Pair are what the install used before certwire, if it had a pair at all.
	CA, Pair pki.Pair

	parts  []string
	stream []byte
}

func newFixture(t *testing.T, parts ...string) *fixture {
	t.Helper()
	f := &fixture{Namespace: fmt.Sprint("app", fixtureCount.Add(1)), CA: pki.NewCA("old CA"), parts: parts}
	host := "hook." + f.Namespace + ".svc"
	f.Pair = f.CA.Issue(host, host+".cluster.local")
	f.stream = f.fill(t, append([]string{"server"}, parts...)...)
	return f
}

func (f *fixture) fill(t *testing.T, parts ...string) []byte {
	t.Helper()
	var stream bytes.Buffer
	for _, part := range parts {
		stream.WriteString("---\n")
		if err := templates.ExecuteTemplate(&stream, part+".yaml", f); err != nil {
			t.Fatal(err)
		}
	}
	return stream.Bytes()
}

// Has is for the templates.
func (f *fixture) Has(part string) bool { return slices.Contains(f.parts, part) }

// WebhookPaths is for the templates.
func (f *fixture) WebhookPaths() map[string]string {
	return map[string]string{"MutatingWebhookConfiguration": "mutate", "ValidatingWebhookConfiguration": "validate"}
}
