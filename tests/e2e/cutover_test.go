package e2e

import (
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
)

const keepCaBundle = "--set=keepCaBundle=true"

// These are the cut-overs without `cutover`, for all four kinds of consumer. The stages are tested in ./pods.
func TestCutOver(t *testing.T) {
	t.Parallel()
	s := newStage(t)

	inEachMode(t, "certgen", func(t *testing.T, mode cluster.Mode) {
		f := newFixture(t, "certgen", "consumers")
		l := s.goLive(t, f, mode, f.stream)
		s.Delete(t, l.cutOver(certwire.Rewire(t, f.stream)))
		l.awaitIssuedCertificate(l.leaf())
		l.renewLeaf()
		l.expectNoFailure()
	})

	inEachMode(t, "inline", func(t *testing.T, mode cluster.Mode) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, mode, f.stream)
		l.cutOver(certwire.Rewire(t, f.stream, keepCaBundle))
		l.awaitIssuedCertificate(l.leaf())
		l.dropKeptBundle(certwire.Rewire(t, f.stream))
		l.renewLeaf()
		l.expectNoFailure()
	})

	// Helm and the GitOps tools delete the Secret that a release no longer has.
	parallel(t, "inline, Secret pruned", func(t *testing.T) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, cluster.ServerSide, f.stream)
		secret := l.cutOver(certwire.Rewire(t, f.stream, keepCaBundle)).OfKind("Secret")
		if len(secret) != 1 {
			t.Fatal("the inline Secret is still in the install")
		}
		s.Kubectl(t, secret.Stream(t), "delete", "--wait=false", "--filename=-")
		l.awaitIssuedCertificate(l.leaf())
		l.expectNoFailure()
	})

	parallel(t, "offline", func(t *testing.T) {
		f := newFixture(t, "consumers")
		offline := certwire.Rewire(t, f.stream, "--set=provider=offline")
		l := s.goLive(t, f, cluster.ServerSide, offline)
		l.cutOver(certwire.Rewire(t, offline, keepCaBundle))
		l.awaitIssuedCertificate(l.leaf())
		l.dropKeptBundle(certwire.Rewire(t, offline))
		l.expectNoFailure()
	})

	parallel(t, "control: inline, bundle dropped", func(t *testing.T) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, cluster.ClientSide, f.stream)
		l.breakTrust(func() { l.release(certwire.Rewire(t, f.stream)) })
		l.awaitIssuedCertificate(l.leaf())
		l.expectOutage()
	})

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
