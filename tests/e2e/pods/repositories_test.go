package pods

import (
	"fmt"
	"strings"

	"certwire.dev/e2e/internal/await"
)

// repositorySubjects are rewritten in place and deployed by Flux, but for the two that are applied by hand, and Argo CD's.
var repositorySubjects = []subject{
	ownServer("client-side", nil,
		scenario{"stages", helmRelease{Chart: "lookup", ClientSide: true}.inPlace, forwardBumpAndBack},
		scenario{"control", helmRelease{Chart: "lookup", ClientSide: true}.inPlace, staysClientSide},
	),
	ownServer("lookup-chart", nil,
		scenario{"new", helmRelease{Chart: "lookup", CreatesNamespace: true}.inPlace, newAndRenamed},
		scenario{"stages-with-drift-detection", helmRelease{Chart: "lookup", DetectsDrift: true}.inPlace, forwardBumpAndBack},
	),
	{
		name:     "certgen-chart",
		programs: []program{webhook, certgen},
		probes:   webhookProbes,
		scenarios: []scenario{
			{"new", helmRelease{Chart: "certgen"}.inPlace, newAndRenamed},
			{"stages", helmRelease{Chart: "certgen"}.inPlace, forwardBumpAndBack},
		},
	},
	ownServer("minting-chart", nil,
		scenario{"new", helmRelease{Chart: "minting"}.inPlace, newAndBumped("goes in `postRenderers`")},
		scenario{"one-step", helmRelease{Chart: "minting"}.inPlace, refusesStages},
	),
	ownServer("switch-chart", nil,
		scenario{"new", helmRelease{Chart: "switch"}.inPlace, newAndBumped(byValues)},
		scenario{"stages", helmRelease{Chart: "switch"}.inPlace, forwardBumpAndBack},
		scenario{"one-step", helmRelease{Chart: "switch"}.inPlace, switchesByValues},
		scenario{"one-step-same-secret", helmRelease{Chart: "switch", Values: "{certManager: {secretName: hook-pair}}"}.inPlace, refusesValues},
	),
	ownServer("component", inlinePair("pair.yaml", "shop-hook"),
		scenario{"new", prefixed, newAndBumped("goes in a Component")},
		scenario{"stages", prefixed, forwardBumpAndBack},
	),
	{
		name:      "kubectl",
		programs:  []program{webhook},
		input:     inlinePair("inline.yaml", "hook"),
		probes:    inlineProbes,
		scenarios: []scenario{{"stages", kubectlByHand, forwardAndBack}},
	},
	{
		name:      "helm",
		namespace: "shop",
		programs:  []program{webhook},
		probes:    webhookProbes,
		scenarios: []scenario{{"stages", helmByHand, forwardAndBack}},
	},
	argoCDSubject,
}

const byValues = "by: the chart's values"

func ownServer(name string, input input, scenarios ...scenario) subject {
	return subject{name: name, programs: []program{webhook}, input: input, probes: webhookProbes, scenarios: scenarios}
}

// newAndBumped installs certwire's output, written in the given way, where nothing ran before.
func newAndBumped(way string) func(*install) {
	return func(in *install) {
		in.release(plain)
		in.repository().expectReport(way)
		in.expectLeafServed()
		in.bumpAndRevert()
	}
}

func forwardBumpAndBack(in *install) { throughStages(in, in.bumpAndRevert) }

// bumpAndRevert takes a version that changes nothing about TLS, so that nothing of certwire's may be stale.
func (in *install) bumpAndRevert() {
	in.t.Helper()
	in.expectNoFailure("a bump and its revert", func() {
		in.expectRollout(func() { in.release(bumped) })
		in.repository().Run("certwire render --diff --build .")
		in.expectLeafServed()
		in.release(plain)
	})
}

// newAndRenamed takes a version that the post-renderer no longer fits. Its guards must hold that back until the next render.
func newAndRenamed(in *install) {
	in.release(plain)
	in.expectLeafServed()
	in.expectNoFailure("a renaming bump, held back", func() {
		in.via.publish(renamed)
		await.Success(in.t, "the upgrade to fail", func() error {
			if _, err := in.via.apply(); err == nil || !strings.Contains(err.Error(), "run-certwire-render-again") {
				return fmt.Errorf("the outcome was %v", err)
			}
			return nil
		})
	})
	// The configuration under the new name has no bundle until cainjector has seen it.
	in.expectRecovery("the next render", func() {
		// Not `publish`, to which the commit before the last is a revert.
		in.repository().commit(plain)
		in.expectRollout(func() { in.release(plain) })
	})
	in.expectLeafServed()
}

// refusesStages is for a chart that makes a new pair at each upgrade, so that no stage could keep the old one.
func refusesStages(in *install) {
	in.release(vendor)
	original := in.served()
	in.expectNoFailure("stage 1, refused", func() { in.release(stage1) })
	in.repository().expectReport("puts a new pair")
	if len(in.objects.OfKind("Certificate")) > 0 || !in.served().Equal(original) {
		in.t.Fatal("the release was not left untouched")
	}
	oneStepAndBack(in, stage1)
}

// switchesByValues is for a chart that mounts another Secret when cert-manager is on.
func switchesByValues(in *install) {
	in.release(vendor)
	oneStepAndBack(in, vendor)
	in.repository().expectReport(byValues)
}

// refusesValues is for a chart whose Secret keeps its name, so that a new pod could start with the old pair.
func refusesValues(in *install) {
	in.release(vendor)
	oneStepAndBack(in, vendor)
	in.repository().expectReport("may find the old pair still in its Secret")
	in.repository().expectReport("goes in `postRenderers`")
}

func oneStepAndBack(in *install, before commit) {
	in.expectRecovery("one step", func() { in.expectRollout(func() { in.release(plain) }) })
	in.expectLeafServed()
	in.bumpAndRevert()
	in.expectRecovery("one step back", func() { in.release(before) })
}

// staysClientSide is the control: without the setting that certwire adds, Helm deletes the bundle in stage 2.
func staysClientSide(in *install) {
	in.release(vendor)
	in.repository().keepClientSide()
	in.release(stage1)
	in.measure("control", func() {
		in.sync(stage2)
		in.awaitTLSFailure()
	})
}

func (in *install) expectRollout(step func()) {
	in.t.Helper()
	in.pods()
	old := in.seen.Clone()
	step()
	for _, pod := range in.pods() {
		if old.Has(pod.Name) {
			in.t.Errorf("%s was not replaced", pod.Name)
		}
	}
}
