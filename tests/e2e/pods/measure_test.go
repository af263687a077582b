package pods

import (
	"regexp"
	"time"

	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/probe"
)

// An install takes five calls a second, shared among its probes.
const interval = 200 * time.Millisecond

// A pod that stops can drop a connection, whatever its certificate. More than a few for each pod is an outage.
const lossesPerPod = 3

var (
	tlsFailure     = regexp.MustCompile(`x509:|tls:|unable to load root certificates`)
	lostConnection = regexp.MustCompile(`EOF|connection refused|connection reset|no route to host|broken pipe|closed idle connection`)
)

// outcome sorts the calls that failed during a step.
type outcome struct {
	sent                int
	onTLS, lost, others []error
}

// measure takes a step under traffic, and records what became of the calls.
func (in *install) measure(name string, step func()) (o outcome) {
	in.t.Helper()
	gone := func() int {
		running := len(in.pods())
		return len(in.seen) - running
	}
	goneBefore := gone()
	traffic := probe.Start(in.t, in.calls, interval*time.Duration(len(in.calls)))
	// Deferred, so that a step which never settles still shows its calls.
	defer func() {
		tally, stopped := traffic.Stop(), gone()-goneBefore
		o.sent = tally.Sent
		for _, err := range tally.Failures {
			switch {
			case tlsFailure.MatchString(err.Error()):
				o.onTLS = append(o.onTLS, err)
			case lostConnection.MatchString(err.Error()) && len(o.lost) < lossesPerPod*stopped:
				o.lost = append(o.lost, err)
			default:
				o.others = append(o.others, err)
			}
		}
		figures.Record(in.t, "%s: %d of %d calls failed (%d on TLS) and %d were lost to %d stopping pods, over %.1f s",
			name, len(o.onTLS)+len(o.others), o.sent, len(o.onTLS), len(o.lost), stopped, tally.Outage.Seconds())
		for _, failures := range [][]error{o.onTLS, o.lost, o.others} {
			if len(failures) > 0 {
				in.t.Logf("%s: %d like this: %v", name, len(failures), failures[0])
			}
		}
	}()
	step()
	// The last change must meet some calls too.
	time.Sleep(10 * interval)
	return o
}

func (in *install) expectNoFailure(name string, step func()) {
	in.t.Helper()
	if o := in.measure(name, step); len(o.onTLS)+len(o.others) > 0 {
		in.t.Errorf("%s: %d of %d calls failed", name, len(o.onTLS)+len(o.others), o.sent)
	}
}

// expectRecovery is for a step that may fail calls while it lasts, but none once it has settled.
func (in *install) expectRecovery(name string, step func()) {
	in.t.Helper()
	in.measure(name, step)
	in.expectNoFailure("after "+name, in.reconcile)
}
