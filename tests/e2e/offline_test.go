package e2e

import (
	"bytes"
	"fmt"
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/pki"
)

// This cluster has no cert-manager, so an Issuer or Certificate in the output would fail the apply.
func TestOffline(t *testing.T) {
	t.Parallel()
	s := newBareStage(t)

	inEachMode(t, "throw-away CA", func(t *testing.T, mode cluster.Mode) {
		s.renewOffline(t, mode, "").expectNoFailure()
	})

	parallel(t, "own CA", func(t *testing.T) {
		ca := pki.NewCA("own CA")
		files := fmt.Sprintf("ca: {certFile: %q, keyFile: %q},", host.WriteFile(t, "ca.pem", ca.Cert), host.WriteFile(t, "key.pem", ca.Key))
		l := s.renewOffline(t, cluster.ClientSide, files)
		l.awaitTrusted(ca.Cert)
		l.expectNoFailure()
	})

	// Rendering the vendor's manifests again, and not the last output, loses the CA that the pods still need.
	parallel(t, "control: minted anew", func(t *testing.T) {
		f := newFixture(t, "consumers")
		l := s.goLive(t, f, cluster.ClientSide, certwire.Rewire(t, f.stream, "--set=provider=offline"))
		l.breakTrust(func() { l.release(certwire.Rewire(t, f.stream, "--set=provider=offline")) })
		l.expectOutage()
	})
}

// renewOffline renews twice, each time by asking for a name that the pair lacks.
func (s *stage) renewOffline(t *testing.T, mode cluster.Mode, settings string) *live {
	f := newFixture(t, "consumers")
	needing := func(name string) string {
		return certwire.Configured(t, fmt.Sprintf("{provider: offline, %s services: [{name: %s/hook, dnsNames: [%s]}]}", settings, f.Namespace, name))
	}
	rendered := certwire.Rewire(t, f.stream, needing("first.example.com"))
	l := s.goLive(t, f, mode, rendered)
	for _, name := range []string{"second.example.com", "third.example.com"} {
		rendered = certwire.Rewire(t, rendered, needing(name))
		l.release(rendered)
		l.awaitNewCertificate()
		if !bytes.Equal(certwire.Render(t, rendered, needing(name)), rendered) {
			t.Error("a pair that is still good was not kept")
		}
		l.release(rendered)
	}
	return l
}
