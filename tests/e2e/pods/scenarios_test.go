package pods

import (
	"fmt"
	"slices"

	"certwire.dev/e2e/internal/await"
)

// scenario is a course of steps, and the way that they reach the cluster.
type scenario struct {
	name  string
	via   func(*install) delivery
	steps func(*install)
}

// underBoth gives a scenario for a stream under Flux, and one under Argo CD.
func underBoth(name string, steps func(*install)) []scenario {
	return []scenario{{"flux/" + name, fluxStream, steps}, {"argo/" + name, argoStream, steps}}
}

var (
	streamScenarios = slices.Concat(underBoth("fresh", freshInstall), underBoth("stages", forwardAndBack), underBoth("one-step", oneStep))
	lateInjector    = underBoth("late-injector", oneStepWithLateInjector)
)

// freshInstall starts from the plain output, and serves a leaf from before and from after a renewal of the CA.
func freshInstall(in *install) {
	in.release(plain)
	in.expectLeafServed()
	in.expectNoFailure("renewals", func() {
		for _, isCA := range []bool{false, true, false} {
			in.renew(isCA)
			in.release(plain)
			in.expectLeafServed()
		}
	})
}

// forwardAndBack takes a running install through each stage, and then reverts them one by one.
func forwardAndBack(in *install) { throughStages(in, func() {}) }

func throughStages(in *install, atTheEnd func()) {
	in.release(vendor)
	original := in.served()

	if in.unverified {
		in.expectNoFailure("forward, stage 1", func() { in.advance(stage1) })
		in.measure("forward, stage 2 (the injector's gap)", func() { in.advance(stage2) })
		in.expectNoFailure("forward, plain", func() { in.release(plain) })
	} else {
		in.expectNoFailure("forward", func() {
			in.advance(stage1, stage2)
			in.release(plain)
		})
	}
	in.expectLeafServed()
	atTheEnd()

	in.expectNoFailure("back", func() { in.release(stage2, stage1, vendor) })
	// An unverified server makes up a new pair at each start.
	if now := in.served(); !in.unverified && !now.Equal(original) {
		in.t.Errorf("the pods serve %v, and not the original %v", now.UnsortedList(), original.UnsortedList())
	}
}

// trimmed cuts over with `rbac: trim`. The last pods start, and take a renewal, without the rotator's rights.
func trimmed(in *install) {
	mayRewrite := func() bool {
		account := "--as=system:serviceaccount:" + in.namespace + ":" + in.rotator
		return in.TryKubectl(nil, "auth", "can-i", "update", "validatingwebhookconfigurations", account) == nil
	}
	in.settings = []string{"--set=rbac=trim"}
	in.release(vendor)
	if !mayRewrite() {
		in.t.Fatal("the vendor's install has no right to trim")
	}
	in.expectNoFailure("forward and a renewal", func() {
		in.release(stage1, stage2, plain)
		in.renew(false)
		in.release(plain)
		in.expectLeafServed()
	})
	if mayRewrite() {
		in.t.Error("the server may still rewrite webhook configurations")
	}
}

// oneStep goes straight to the plain output, which must not fail calls for ever.
// Whether it fails any is a race with cainjector, except where verification begins before the pods have rolled.
func oneStep(in *install) {
	in.release(vendor)
	outcome := in.measure("control", func() { in.release(plain) })
	in.expectLeafServed()
	if in.unverified && len(outcome.onTLS) == 0 {
		in.t.Error("no call failed on its certificate, so the clean runs prove nothing")
	}
}

// oneStepWithLateInjector is the control in which cainjector loses that race, so calls must fail.
func oneStepWithLateInjector(in *install) {
	in.release(vendor)
	in.measure("control", func() {
		in.sync(plain)
		await.Success(in.t, "the rollout", in.rolledOut)
		in.awaitTLSFailure()
		in.StartInjector(in.t)
		in.release(plain)
	})
	in.expectLeafServed()
}

func (in *install) awaitTLSFailure() {
	in.t.Helper()
	await.Success(in.t, "a call to fail on its certificate", func() error {
		if err := in.answering(); err == nil || !tlsFailure.MatchString(err.Error()) {
			return fmt.Errorf("the outcome was %v", err)
		}
		return nil
	})
}
