package e2e

import (
	"encoding/base64"
	"fmt"
	"testing"

	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
)

const keepCaBundle = "--set=keepCaBundle=true"

// Each scenario follows the steps in docs/renewal.md, and each control leaves them out.
func TestCutOver(t *testing.T) {
	t.Parallel()
	s := newStage(t)

	inEachMode(t, "certgen", func(t *testing.T, mode cluster.Mode) {
		f := newFixture(t, "certgen", "consumers")
		l := s.goLive(t, f, mode, f.stream)
		s.Delete(t, l.cutOver(rewire(t, f.stream)))
		l.awaitIssuedCertificate(l.leaf())
		l.renewLeaf()
		l.expectNoFailure()
	})

	inEachMode(t, "inline", func(t *testing.T, mode cluster.Mode) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, mode, f.stream)
		l.cutOver(rewire(t, f.stream, keepCaBundle))
		l.awaitIssuedCertificate(l.leaf())
		l.dropKeptBundle(rewire(t, f.stream))
		l.renewLeaf()
		l.expectNoFailure()
	})

	// Helm and the GitOps tools delete the Secret that a release no longer has.
	parallel(t, "inline, Secret pruned", func(t *testing.T) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, cluster.ServerSide, f.stream)
		secret := l.cutOver(rewire(t, f.stream, keepCaBundle)).OfKind("Secret")
		if len(secret) != 1 {
			t.Fatal("the inline Secret is still in the install")
		}
		s.Kubectl(t, secret.Stream(t), "delete", "--wait=false", "--filename=-")
		l.awaitIssuedCertificate(l.leaf())
		l.expectNoFailure()
	})

	parallel(t, "offline", func(t *testing.T) {
		f := newFixture(t, "consumers")
		offline := rewire(t, f.stream, "--set=provider=offline")
		l := s.goLive(t, f, cluster.ServerSide, offline)
		l.cutOver(rewire(t, offline, keepCaBundle))
		l.awaitIssuedCertificate(l.leaf())
		l.dropKeptBundle(rewire(t, offline))
		l.expectNoFailure()
	})

	parallel(t, "control: inline, bundle dropped", func(t *testing.T) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		l.breakTrust(func() { l.release(rewire(t, f.stream)) })
		l.awaitIssuedCertificate(l.leaf())
		l.expectOutage()
	})

	parallel(t, "unverified in stages", func(t *testing.T) {
		f := newFixture(t, "unverified")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		rendered := rewire(t, f.stream)
		next := manifest.Parse(t, rendered)

		l.applyPart(next.Without(next.Consumers()))
		l.awaitIssuedCertificate(certificate(t, next, false))
		verify := fmt.Sprintf(`{"spec": {"insecureSkipTLSVerify": null, "caBundle": %q}}`,
			base64.StdEncoding.EncodeToString(l.issued(certificate(t, next, true))))
		s.Kubectl(t, nil, "patch", "apiservice", next.Consumers()[0].GetName(), "--type=merge", "--patch="+verify)
		l.release(rendered)
		l.renewLeaf()
		l.expectNoFailure()
	})

	parallel(t, "control: unverified in one step", func(t *testing.T) {
		f := newFixture(t, "unverified")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		l.breakTrust(func() { l.release(rewire(t, f.stream)) })
		l.awaitIssuedCertificate(l.leaf())
		l.expectOutage()
	})

	for _, maker := range []string{"certgen", "inline"} {
		parallel(t, "back to "+maker, func(t *testing.T) {
			f := newFixture(t, maker, "consumers")
			l := s.goLive(t, f, cluster.ClientSide, f.stream)
			old := l.objects
			l.cutOver(rewire(t, f.stream, keepCaBundle))
			l.awaitIssuedCertificate(l.leaf())
			ca := l.issued(l.ca())

			s.Delete(t, l.objects.OfKind("Certificate", "Issuer"))
			l.applyPart(old.OfKind("Secret", "Deployment"))
			l.awaitNewCertificate()
			l.release(f.stream)
			if maker == "certgen" {
				l.runCertgen()
			}
			l.awaitDistrusted(ca)
			l.expectNoFailure()
		})
	}
}

// dropKeptBundle applies the release after keepCaBundle. Client-side, kubectl would delete the field that it
// applied last time, whatever cainjector has put there since, so it is first told to forget it.
func (l *live) dropKeptBundle(release []byte) {
	l.t.Helper()
	if l.mode == cluster.ClientSide {
		consumers := manifest.Parse(l.t, release).Consumers()
		l.Kubectl(l.t, consumers.Stream(l.t), "apply", "set-last-applied", "--filename=-")
	}
	l.release(release)
}
