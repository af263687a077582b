package pods

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"time"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/figures"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// promisedYears is how long a pod that never reloads must be able to run, whenever it starts.
const promisedYears = 5

// readOnceScenarios are for a server that never reloads its pair.
var readOnceScenarios = []scenario{
	{"flux/renewals", fluxStream, startsBetweenRenewals},
	{"flux/stages", fluxStream, forwardAndBack},
	{"flux/mended", fluxStream, mendsTwoYearLeaf},
	{"flux/brief-leaf", fluxStream, outlivesBriefLeaf},
}

// startsBetweenRenewals starts a pod after each renewal of the leaf or the CA, beside one from before them all.
func startsBetweenRenewals(in *install) {
	in.release(plain)
	in.expectLeafServed()
	firstLeaf, firstPod := in.issued(false), in.pods()[0].Name
	in.expectYearsLeft()
	in.expectNoFailure("renewals", func() {
		for _, isCA := range []bool{false, true, false} {
			in.renew(isCA)
			in.restartAllBut(firstPod)
			if served, latest := in.served(), in.issued(false); !served.HasAll(firstLeaf, latest) {
				in.t.Errorf("the pods serve %v, and not both %s and %s", served.UnsortedList(), firstLeaf, latest)
			}
			in.expectYearsLeft()
		}
	})
}

// mendsTwoYearLeaf renders over output with the lifetimes of certwire 0.1.0, and restarts the pods as the warning says.
func mendsTwoYearLeaf(in *install) {
	in.settings = []string{"--set=certificate.duration=17520h"}
	in.release(plain)
	in.source, in.settings = certwire.Rewire(in.t, in.source, in.settings...), nil
	oldLeaf := in.issued(false)
	in.expectNoFailure("the new lifetimes and a restart", func() {
		in.release(plain)
		await.Success(in.t, "a new leaf", func() error {
			if in.issued(false) == oldLeaf {
				return errors.New("the Secret has the old one")
			}
			return nil
		})
		if err := in.trustedAt(time.Now().AddDate(promisedYears, 0, 0)); !isExpired(err) {
			in.t.Errorf("the old pods need no restart, so this proves nothing: %v", err)
		}
		for _, pod := range in.pods() {
			in.restart(pod.Name)
		}
		in.expectLeafServed()
	})
	in.expectYearsLeft()
}

// outlivesBriefLeaf is the control: calls must fail once the pods' leaf has expired, though cert-manager has renewed it.
func outlivesBriefLeaf(in *install) {
	in.EnsureNamespace(in.t, in.namespace, map[string]string{cluster.UnvalidatedLabel: "true"})
	objects := in.render(plain)
	leaf := objects.Certificate(in.t, false)
	for field, value := range map[string]string{"duration": "60s", "renewBefore": "40s"} {
		if err := unstructured.SetNestedField(leaf.Object, value, "spec", field); err != nil {
			in.t.Fatal(err)
		}
	}
	in.source = objects.Stream(in.t)
	in.sync(vendor)
	await.Success(in.t, "the rollout", in.rolledOut)
	await.Success(in.t, "the CA", in.injected)
	in.measure("control", func() {
		await.Success(in.t, "a call to fail on an expired certificate", func() error {
			if err := in.answering(); !isExpired(err) {
				return fmt.Errorf("the outcome was %v", err)
			}
			return nil
		})
	})
	await.Success(in.t, "the Secret to hold a valid leaf", func() error { return in.secretVerifiesAt(time.Now()) })
	if err := in.rolledOut(); err != nil {
		in.t.Errorf("the pods should look healthy: %v", err)
	}
}

func isExpired(err error) bool {
	return err != nil && strings.Contains(err.Error(), "certificate has expired")
}

// expectYearsLeft checks the pods that run, and one that would start at the worst time: just before the next renewal.
func (in *install) expectYearsLeft() {
	in.t.Helper()
	await.Success(in.t, "the pods to have years left", func() error {
		return in.trustedAt(time.Now().AddDate(promisedYears, 0, 0))
	})
	status := in.AwaitIssued(in.t, in.objects.Certificate(in.t, false)).Status
	if err := in.secretVerifiesAt(status.RenewalTime.AddDate(promisedYears, 0, 0)); err != nil {
		in.t.Errorf("a pod that starts just before the next renewal: %v", err)
	}
	figures.Record(in.t, "the leaf has %.0f days left, and %.0f when it is renewed",
		time.Until(status.NotAfter.Time).Hours()/24, status.NotAfter.Sub(status.RenewalTime.Time).Hours()/24)
}

// secretVerifiesAt checks the Secret's leaf against the live bundle, and against the CA beside it, which some servers publish.
func (in *install) secretVerifiesAt(when time.Time) error {
	name, _, _ := unstructured.NestedString(in.objects.Certificate(in.t, false).Object, "spec", "secretName")
	secret, err := in.Client.CoreV1().Secrets(in.namespace).Get(in.t.Context(), name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(secret.Data["tls.crt"], secret.Data["tls.key"])
	if err != nil {
		return err
	}
	for _, bundle := range [][]byte{in.clients()[0].Bundle, secret.Data["ca.crt"]} {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(bundle)
		if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: when}); err != nil {
			return err
		}
	}
	return nil
}

func (in *install) restartAllBut(kept string) {
	in.t.Helper()
	for _, pod := range in.pods() {
		if pod.Name != kept {
			in.restart(pod.Name)
		}
	}
}

// restart deletes a pod, and waits until its replacement takes calls.
func (in *install) restart(pod string) {
	in.t.Helper()
	in.Kubectl(in.t, nil, "delete", "pod", pod, "--namespace="+in.namespace)
	in.settle(plain)
}
