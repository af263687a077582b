package e2e

import (
	"slices"
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
)

// A cainjector that replaces the bundle hides nothing, so here the layout alone must keep calls working.
func TestWithoutMerging(t *testing.T) {
	t.Parallel()
	s := newStage(t, withoutMerging)
	inEachMode(t, "leaf and CA", s.renewEverything)

	parallel(t, "control: self-signed leaf", func(t *testing.T) {
		f := newFixture(t, "self-signed", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		l.breakTrust(func() { s.Renew(t, l.leaf()) })
		l.expectOutage()
	})

	parallel(t, "hardened", func(t *testing.T) {
		f := newFixture(t, "self-signed", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, certwire.Rewire(t, f.stream, "--set=existing=harden"))
		l.renewLeaf()
		l.renewCA()
		l.renewLeaf()
		l.expectNoFailure()
	})

	parallel(t, "control: certgen in one step", func(t *testing.T) {
		f := newFixture(t, "certgen", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		l.breakTrust(func() { l.release(certwire.Rewire(t, f.stream)) })
		l.awaitIssuedCertificate(l.leaf())
		l.expectOutage()
	})

	parallel(t, "certgen in stages", func(t *testing.T) {
		f := newFixture(t, "certgen", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		rendered := certwire.Rewire(t, f.stream)
		next := manifest.Parse(t, rendered)
		ca := next.Certificate(t, true)

		l.applyPart(append(next.OfKind("Issuer"), ca))
		l.setBundles(slices.Concat(f.CA.Cert, l.issued(ca)))
		l.applyPart(next.Without(next.Consumers()))
		l.awaitIssuedCertificate(next.Certificate(t, false))
		l.release(rendered)
		l.awaitDistrusted(f.CA.Cert)
		l.expectNoFailure()
	})
}
