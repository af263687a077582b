package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/pki"
	"certwire.dev/e2e/internal/probe"
)

// live is a fixture that works and is taking calls.
type live struct {
	*stage
	*fixture
	t       *testing.T
	mode    cluster.Mode
	objects manifest.Objects
	probes  []probe.Probe
	traffic *probe.Traffic
	// serial is that of the certificate which the server was last seen to present.
	serial string
}

// goLive installs a first release of a fixture and starts the traffic.
func (s *stage) goLive(t *testing.T, f *fixture, mode cluster.Mode, release []byte) *live {
	t.Helper()
	l := &live{stage: s, fixture: f, t: t, mode: mode}
	l.release(release)
	if len(l.objects.OfKind("Job")) > 0 {
		l.runCertgen()
	}
	l.probes = s.awaitWorking(t, l.objects)
	var err error
	if l.serial, err = l.probes[0].Call(); err != nil {
		t.Fatal(err)
	}
	l.traffic = probe.Start(t, l.probes, 250*time.Millisecond)
	return l
}

// release applies a whole install, and returns the objects that only the previous one had.
func (l *live) release(stream []byte) (dropped manifest.Objects) {
	l.t.Helper()
	previous := l.objects
	l.objects = manifest.Parse(l.t, stream)
	l.node.Outlast(l.Namespace, func() { l.Apply(l.t, l.mode, stream) })
	return previous.Without(l.objects)
}

// cutOver applies the release that brings in a CA. It takes cainjector to be quicker than the pod.
func (l *live) cutOver(stream []byte) (dropped manifest.Objects) {
	l.t.Helper()
	l.node.Outlast(l.Namespace, func() {
		dropped = l.release(stream)
		l.awaitTrusted(l.issued(l.ca()))
	})
	return dropped
}

// breakTrust takes a control's step, which must make calls of every kind fail until the pod catches up.
func (l *live) breakTrust(step func()) {
	l.t.Helper()
	l.node.Outlast(l.Namespace, func() {
		step()
		l.awaitRefusals("x509:")
	})
}

// applyPart applies some objects ahead of their release.
func (l *live) applyPart(objects manifest.Objects) {
	l.t.Helper()
	l.Apply(l.t, l.mode, objects.Stream(l.t))
}

func (l *live) leaf() manifest.Object { return l.objects.Certificate(l.t, false) }
func (l *live) ca() manifest.Object   { return l.objects.Certificate(l.t, true) }

// issued returns the PEM that a Certificate's Secret holds now.
func (l *live) issued(certificate manifest.Object) []byte {
	l.t.Helper()
	return l.Issued(l.t, certificate)
}

// awaitCalls waits until fresh calls of every kind pass a check.
func (l *live) awaitCalls(what string, check func(serial string, err error) error) {
	l.t.Helper()
	l.traffic.Mark()
	await.Success(l.t, what, func() error { return l.traffic.Latest(check) })
}

// awaitNewCertificate waits until calls of every kind succeed on another certificate than before.
// Without it a run could end, clean, before the change had reached the server.
func (l *live) awaitNewCertificate() {
	l.t.Helper()
	var latest string
	l.awaitCalls("calls on a new certificate", func(serial string, err error) error {
		if latest = serial; serial == l.serial {
			return fmt.Errorf("still on %s; pending pods: %v", serial, l.node.Pending(l.Namespace))
		}
		return err
	})
	l.serial = latest
}

// awaitIssuedCertificate waits until the server presents what cert-manager last issued for the leaf.
func (l *live) awaitIssuedCertificate(leaf manifest.Object) {
	l.t.Helper()
	l.awaitNewCertificate()
	for !slices.Contains(pki.Serials(l.issued(leaf)), l.serial) {
		l.awaitNewCertificate()
	}
}

// awaitAnswers lets the traffic see the effect of a step that changes no certificate.
func (l *live) awaitAnswers() {
	l.t.Helper()
	l.awaitCalls("calls to succeed", func(_ string, err error) error { return err })
}

// awaitRefusals waits until calls of every kind fail for a reason.
func (l *live) awaitRefusals(reason string) {
	l.t.Helper()
	l.awaitCalls("calls to fail with "+reason, func(_ string, err error) error {
		if err == nil || !strings.Contains(err.Error(), reason) {
			return fmt.Errorf("the outcome was %v", err)
		}
		return nil
	})
}

func (l *live) renewLeaf() {
	l.t.Helper()
	l.Renew(l.t, l.leaf())
	l.awaitIssuedCertificate(l.leaf())
}

func (l *live) renewCA() {
	l.t.Helper()
	l.Renew(l.t, l.ca())
	l.awaitTrusted(l.issued(l.ca()))
}

func (l *live) stopTraffic() probe.Tally {
	tally := l.traffic.Stop()
	figures.Record(l.t, "%3d of %4d calls failed, over %4.1f s; %d certificates served",
		len(tally.Failures), tally.Sent, tally.Outage.Seconds(), len(tally.Certificates))
	return tally
}

// expectNoFailure ends a scenario that promises no failed call.
func (l *live) expectNoFailure() {
	l.t.Helper()
	l.awaitAnswers()
	if tally := l.stopTraffic(); len(tally.Failures) > 0 {
		l.t.Errorf("%d of %d calls failed; one of them: %v", len(tally.Failures), tally.Sent, tally.Failures[0])
	}
}

// expectOutage ends a control: calls of every kind must have failed on the certificate, and must work again.
func (l *live) expectOutage() {
	l.t.Helper()
	l.awaitAnswers()
	tally := l.stopTraffic()
	for _, each := range l.probes {
		refused := func(err error) bool {
			return strings.HasPrefix(err.Error(), each.String()) && strings.Contains(err.Error(), "x509:")
		}
		if !slices.ContainsFunc(tally.Failures, refused) {
			l.t.Errorf("no call to %s failed on its certificate, so the clean runs prove nothing", each)
		}
	}
}
