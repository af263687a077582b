package e2e

import (
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestRenewal(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	inEachMode(t, "leaf and CA", s.renewEverything)

	parallel(t, "on cert-manager's timer", func(t *testing.T) {
		f := newFixture(t, "consumers")
		everySixSeconds := []string{"--set=certificate.duration=1h", "--set=certificate.renewBefore=59m54s"}
		l := s.goLive(t, f, cluster.ClientSide, certwire.Rewire(t, f.stream, everySixSeconds...))
		for range 3 {
			l.awaitNewCertificate()
		}
		l.expectNoFailure()
	})

	// The same CA signs, so only a check of the name can refuse this one.
	parallel(t, "control: wrong host name", func(t *testing.T) {
		f := newFixture(t, "consumers")
		l := s.goLive(t, f, cluster.ClientSide, certwire.Rewire(t, f.stream))
		misnamed := l.leaf().DeepCopy()
		if err := unstructured.SetNestedStringSlice(misnamed.Object, []string{"other.example.com"}, "spec", "dnsNames"); err != nil {
			t.Fatal(err)
		}
		l.applyPart(manifest.Objects{misnamed})
		l.awaitRefusals("certificate is valid for other.example.com, not hook." + f.Namespace + ".svc")
		l.applyPart(manifest.Objects{l.leaf()})
		l.expectOutage()
	})
}

// renewEverything serves leaves from before and after each renewal of the CA, and re-applies all along.
func (s *stage) renewEverything(t *testing.T, mode cluster.Mode) {
	f := newFixture(t, "consumers")
	rendered := certwire.Rewire(t, f.stream)
	l := s.goLive(t, f, mode, rendered)
	for range 2 {
		l.renewLeaf()
		l.release(rendered)
		l.renewCA()
		l.release(rendered)
		l.awaitAnswers()
		l.renewLeaf()
		l.release(rendered)
	}
	l.expectNoFailure()
}

func TestInjectorStopped(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	// The same install twice, and hardened while it takes calls.
	plain, hardened := newFixture(t, "self-signed", "consumers"), newFixture(t, "self-signed", "consumers")
	control := s.goLive(t, plain, cluster.ClientSide, plain.stream)
	subject := s.goLive(t, hardened, cluster.ClientSide, hardened.stream)
	subject.cutOver(certwire.Rewire(t, hardened.stream, "--set=existing=harden"))
	subject.awaitIssuedCertificate(subject.leaf())
	s.stopInjector()

	t.Run("hardened", func(t *testing.T) {
		subject.t = t
		subject.renewLeaf()
		s.Renew(t, subject.ca())
		subject.renewLeaf()
		subject.expectNoFailure()
	})
	t.Run("control: self-signed leaf", func(t *testing.T) {
		control.t = t
		s.Renew(t, control.leaf())
		control.awaitRefusals("certificate signed by unknown authority")
		s.StartInjector(t)
		control.expectOutage()
	})
}
