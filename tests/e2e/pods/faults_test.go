package pods

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/pki"
	"certwire.dev/e2e/internal/probe"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
)

// statusSubjects cause each fault that `certwire status` must name.
var statusSubjects = []subject{
	{
		name:     "status",
		programs: []program{webhook},
		input:    inlinePair("inline.yaml", "hook"),
		probes:   inlineProbes,
		scenarios: []scenario{
			{"healthy", fluxStream, healthy},
			{"bundle-pods-and-service", fluxStream, losesBundlePodsAndService},
		},
	},
	{
		name:     "status-faults",
		programs: []program{webhook, readOnce},
		input:    inlinePair("pair.yaml", "hook"),
		probes:   webhookProbes,
		scenarios: []scenario{
			{"old-pair", fluxStream, keepsOldPair},
			{"expiring-leaf", fluxStream, endsIn(10, "leaf")},
			{"expired-leaf", fluxStream, endsIn(-10, "leaf")},
			{"expiring-ca", fluxStream, endsIn(10, "CA")},
			{"expired-ca", fluxStream, endsIn(-10, "CA")},
			{"never-injected", fluxStream, neverInjected},
			{"unready-certificate", fluxStream, losesIssuer},
			{"client-side-kubectl", kubectlByHand, appliedClientSide},
			{"client-side-helm", helmRelease{Chart: "lookup", ClientSide: true}.inPlace, upgradedClientSide},
		},
		// These would show in the others' reports, or break their discovery.
		inTurn: []scenario{
			{"api-service", fluxStream, aggregates},
			{"injector-down", fluxStream, injectorDown},
			{"whole-cluster", fluxStream, wholeCluster},
		},
		beforeCertManager: []scenario{{"annotated", fluxStream, lacksCertManager}},
	},
	{
		name:     "status-many",
		programs: []program{webhook},
		input:    inlinePair("pair.yaml", "*"),
		probes:   webhookProbes,
		// It takes most of the cluster's Service addresses, and is timed.
		inTurn: []scenario{{"benchmark", fluxStream, manyServers}},
	},
}

func healthy(in *install) {
	in.release(plain)
	in.expectLeafServed()
	for _, row := range in.expectStatus(verdict{}).Calls {
		if row.Server != in.namespace+"/hook" || row.RenewedBy != "cert-manager" {
			in.t.Errorf("a row is %+v", row)
		}
	}
	in.expectQuietDump()

	secrets := cluster.Request{Path: "/api/v1/namespaces/" + in.namespace + "/secrets", Token: statusLogin.Token}
	one := cluster.Request{Path: secrets.Path + "/" + in.AwaitIssued(in.t, in.objects.Certificate(in.t, false)).Spec.SecretName, Token: secrets.Token}
	for _, request := range []cluster.Request{secrets, one} {
		if got := in.Do(request).Status; got != http.StatusForbidden {
			in.t.Errorf("the token gets the status %d for %s", got, request.Path)
		}
	}

	role := statusRole(in.t)
	role.SetName(in.namespace)
	role.Object["rules"] = slices.DeleteFunc(role.Object["rules"].([]any), func(rule any) bool {
		return slices.Contains(rule.(fields)["resources"].([]any), any("pods/portforward"))
	})
	in.expectExit(in.status(in.LoginWith(in.t, role)), 1, "may not use pods/portforward")
	in.expectExit(in.status(in.Login(in.t, "not-a-token")), 2, "may have expired")
}

func (in *install) expectExit(exit cluster.Exit, code int, words ...string) {
	in.t.Helper()
	isMissing := func(text string) bool { return !strings.Contains(exit.Stdout+exit.Stderr, text) }
	if exit.Code != code || slices.ContainsFunc(words, isMissing) {
		in.t.Errorf("expected exit %d and %q, but got %s", code, words, exit)
	}
}

// expectQuietDump gives `check` the install as the cluster holds it, with its injected bundles and its Secrets.
func (in *install) expectQuietDump() {
	in.t.Helper()
	get := fmt.Sprintf("kubectl get -o yaml -n %s ", in.namespace)
	dump := in.MustShell(in.t, "", get+"services,endpointslices,deployments,secrets,issuers,certificates,certificaterequests; echo ---; "+
		get+fmt.Sprintf("validatingwebhookconfiguration/%[1]s crd/pebbles.%[1]s.example.com", in.namespace))
	if !strings.Contains(dump, "tls.key: ") || !strings.Contains(dump, "caBundle: ") {
		in.t.Fatal("the dump lacks a key or a bundle, so it proves nothing")
	}
	output := in.MustShell(in.t, "", "certwire check --fail-on=warning --format=json <"+host.WriteFile(in.t, "dump.yaml", []byte(dump)))
	for _, finding := range parseReport(in.t, output).Findings {
		if finding.Severity != "info" {
			in.t.Errorf("check reports %+v", finding)
		}
	}
}

// patch changes an object of the install behind its applier's back.
func (in *install) patch(object, path, value string) {
	in.t.Helper()
	patch := fmt.Sprintf(`[{"op": "add", "path": %q, "value": %q}]`, path, value)
	in.Kubectl(in.t, nil, "patch", object, "--namespace="+in.namespace, "--type=json", "--patch="+patch)
}

func (in *install) setBundle(bundle []byte) {
	in.t.Helper()
	in.patch("validatingwebhookconfiguration/"+in.namespace, "/webhooks/0/clientConfig/caBundle", base64.StdEncoding.EncodeToString(bundle))
}

// add applies objects beside the install, and has them removed with it.
func (in *install) add(objects manifest.Objects) {
	in.t.Helper()
	in.applied = append(in.applied, objects.Without(in.applied)...)
	in.Apply(in.t, cluster.ServerSide, objects.Stream(in.t))
}

// start is for an install whose calls may never work.
func (in *install) start(objects manifest.Objects) {
	in.t.Helper()
	in.source = objects.Stream(in.t)
	in.sync(vendor)
	await.Success(in.t, "the rollout", in.rolledOut)
}

func losesBundlePodsAndService(in *install) {
	in.release(vendor)
	in.setBundle(pki.NewCA("another CA").Cert)
	in.awaitTLSFailure()
	in.expectStatus(verdict{verifies: webhookFails, findings: []string{"error[untrusted-certificate]"}})
	in.release(vendor)
	in.expectStatus(verdict{})

	bothFail := map[probe.Kind]string{probe.Admission: "no", probe.Conversion: "no"}
	in.Kubectl(in.t, nil, "scale", "deployment/hook", "--replicas=0", "--namespace="+in.namespace)
	in.expectStatus(verdict{verifies: bothFail, findings: []string{"error[unready-service]"}})
	in.Delete(in.t, in.objects.OfKind("Service"))
	in.expectStatus(verdict{verifies: bothFail, findings: []string{"error[dangling-service]"}})
}

func keepsOldPair(in *install) {
	in.source = bytes.ReplaceAll(in.source, []byte(webhook.image), []byte(readOnce.image))
	in.release(plain)
	in.expectStatus(verdict{})
	in.renew(false)
	kept := in.pods()[0].Name
	in.restartAllBut(kept)
	in.expectStatus(verdict{findings: []string{"warning[stale-certificate]"}, words: kept + " presents an old pair"})
	in.restart(kept)
	in.expectStatus(verdict{})
}

// endsIn serves a pair that nobody renews, whose "leaf" or "CA" ends so many days from now.
func endsIn(days int, which string) func(*install) {
	return func(in *install) {
		in.startEndingIn(days, which)
		wanted := verdict{findings: []string{"warning[expiring-certificate]"}}
		if days < 0 {
			in.awaitTLSFailure()
			wanted = verdict{verifies: webhookFails, findings: []string{"error[expiring-certificate]"}}
		}
		if row := in.expectStatus(wanted).Calls[0]; row.FirstToExpire != which || row.RenewedBy != "nobody" {
			in.t.Errorf("the row is %+v", row)
		}
	}
}

func (in *install) startEndingIn(days int, which string) {
	ca, end := pki.NewCA("old CA"), time.Now().AddDate(0, 0, days)
	leaf := ca.Issue("hook." + in.namespace + ".svc")
	if which == "CA" {
		ca = ca.Redate(ca, end)
	} else {
		leaf = ca.Redate(leaf, end)
	}
	in.start(manifest.Parse(in.t, adapt(in.t, fixture{in.namespace, "tls.crt", "tls.key", ca, leaf}.fill(in.t, "pair.yaml"))))
}

// askForCA points the webhook configuration at a Certificate that does not exist.
func (in *install) askForCA(objects manifest.Objects) manifest.Objects {
	objects.Consumers()[0].SetAnnotations(map[string]string{cmapi.WantInjectAnnotation: in.namespace + "/absent"})
	return objects
}

func neverInjected(in *install) {
	in.start(in.askForCA(in.render(plain)))
	in.awaitTLSFailure()
	in.expectStatus(verdict{verifies: webhookFails, findings: []string{"error[uninjected-ca-bundle]"}})
}

func losesIssuer(in *install) {
	in.release(plain)
	leaf := in.objects.Certificate(in.t, false)
	in.patch("certificate/"+leaf.GetName(), "/spec/issuerRef/name", "absent")
	var reason string
	await.Success(in.t, "the Certificate to be no longer Ready", func() error {
		for _, condition := range manifest.As[cmapi.Certificate](in.t, in.Live(in.t, leaf)).Status.Conditions {
			if condition.Type == cmapi.CertificateConditionReady && condition.Status == cmmeta.ConditionFalse {
				reason = condition.Reason
				return nil
			}
		}
		return errors.New("it still is")
	})
	in.expectStatus(verdict{findings: []string{"warning[unready-certificate]"}, words: reason})
}

func appliedClientSide(in *install) {
	in.release(vendor)
	in.expectStatus(verdict{findings: []string{"info[client-side-ca-bundle]"}})
	in.via.(*terminal).commands[stage1] = "certwire render --set cutover=1 install.yaml | kubectl apply -f -"
	in.release(stage1)
	in.expectStatus(verdict{findings: []string{"warning[client-side-ca-bundle]"}, words: "server-side"})
}

// upgradedClientSide stops just before the commit that fails calls in staysClientSide.
func upgradedClientSide(in *install) {
	in.release(vendor)
	in.expectStatus(verdict{findings: []string{"info[client-side-ca-bundle]"}})
	in.repository().keepClientSide()
	in.release(stage1)
	in.expectStatus(verdict{findings: []string{"warning[client-side-ca-bundle]"}, words: "server-side"})
}

const apiService = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[1]s.empty.example.com}
spec:
  group: empty.example.com
  version: %[1]s
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {name: hook, namespace: %[2]s}
  %[3]s
`

func aggregates(in *install) {
	in.release(vendor)
	admission := in.calls
	register := func(version, trust string) manifest.Objects {
		objects := manifest.Parse(in.t, fmt.Appendf(nil, apiService, version, in.namespace, trust))
		in.add(objects)
		discovery := cluster.Request{Path: "/apis/empty.example.com/" + version}
		in.calls = append(slices.Clone(admission), probe.Answered(in.Cluster, probe.Aggregated, version, discovery, "APIResourceList"))
		return objects
	}
	trusting := func(bundle []byte) string { return "caBundle: " + base64.StdEncoding.EncodeToString(bundle) }
	aggregated := func(verifies string) map[probe.Kind]string { return map[probe.Kind]string{probe.Aggregated: verifies} }
	rightCA := trusting(in.clients()[0].Bundle)

	register("v1", "insecureSkipTLSVerify: true")
	in.expectStatus(verdict{verifies: aggregated("skipped"), findings: []string{"warning[insecure-api-service]"}})
	register("v1", trusting(pki.NewCA("another CA").Cert))
	in.awaitTLSFailure()
	in.expectStatus(verdict{verifies: aggregated("no"), findings: []string{"error[untrusted-certificate]"}})
	served := register("v1", rightCA)
	in.expectStatus(verdict{})
	in.Delete(in.t, served)

	// The server has no such version. Its certificate verifies, but the aggregator sends it no call.
	register("v2", rightCA)
	in.Kubectl(in.t, nil, "wait", "apiservice/v2.empty.example.com", `--for=jsonpath={.status.conditions[0].reason}=FailedDiscoveryCheck`)
	if _, err := in.calls[1].Call(); err == nil || tlsFailure.MatchString(err.Error()) {
		in.t.Errorf("a call should fail, and not on TLS: %v", err)
	}
	in.expectExit(in.status(statusLogin, "--format=json"), 1, `"unavailable-api-service"`, "FailedDiscoveryCheck")
}

// The node has no such image. The real cainjector, which runs beside the control plane, is stopped.
const brokenInjector = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager-cainjector, namespace: cert-manager}
spec:
  selector: {matchLabels: {app: cainjector}}
  template:
    metadata: {labels: {app: cainjector}}
    spec:
      containers:
        - {name: cainjector, image: "quay.io/jetstack/cert-manager-cainjector:v1.21.0", imagePullPolicy: Never}
`

func injectorDown(in *install) {
	in.add(manifest.Parse(in.t, []byte(brokenInjector)))
	in.start(in.render(plain))
	in.awaitTLSFailure()
	in.expectStatus(verdict{
		verifies: webhookFails,
		findings: []string{"error[unusable-cert-manager]", "error[uninjected-ca-bundle]"},
		words:    "cert-manager-cainjector has no available pod",
	})
}

func lacksCertManager(in *install) {
	in.start(in.askForCA(in.render(vendor)))
	in.expectStatus(verdict{findings: []string{"warning[unusable-cert-manager]"}, words: "it is not installed"})
}

// wholeCluster runs without -n, and logs the sample that the manual shows.
func wholeCluster(in *install) {
	in.StartInjector(in.t)
	beside := func(namespace string, input input) *install {
		other := newInstall(in.t, in.Flux, subject{namespace: namespace, input: input, probes: webhookProbes})
		other.via = fluxStream(other)
		return other
	}
	shop := beside("shop", inlinePair("inline.yaml", "hook"))
	defer shop.remove()
	shop.release(plain)
	in.expectExit(in.RunAs(in.t, statusLogin, "certwire", "status"), 0, "shop/hook", "not dialled", "no findings")

	billing := beside("billing", nil)
	defer billing.remove()
	billing.startEndingIn(12, "leaf")
	billing.settle(vendor)
	exit := in.RunAs(in.t, statusLogin, "certwire", "status")
	in.expectExit(exit, 1, "shop/hook", "billing/hook", "warning[expiring-certificate]")
	in.t.Log(exit)
}
