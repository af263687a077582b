package pods

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/probe"
	"k8s.io/apimachinery/pkg/util/sets"
)

// statusLogin has the rights that `certwire status --print-role` asks for, and no more.
var statusLogin cluster.Login

func statusRole(t *testing.T) manifest.Object {
	return manifest.Parse(t, host.Output(t, exec.Command("certwire", "status", "--print-role")))[0]
}

// status runs `certwire status` on the install's namespace.
func (in *install) status(login cluster.Login, flags ...string) cluster.Exit {
	in.t.Helper()
	return in.RunAs(in.t, login, "certwire", append([]string{"status", "-n", in.namespace}, flags...)...)
}

// report is what `status` and `check` print with `--format json`.
type report struct {
	Calls       []struct{ Server, Consumer, Verifies, RenewedBy, FirstToExpire string }
	Findings    []struct{ Rule, Severity, Message string }
	NotExamined []any
}

func parseReport(t *testing.T, output string) (r report) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &r); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return r
}

// findings gives each once, as SEVERITY[RULE].
func (r report) findings() sets.Set[string] {
	found := sets.New[string]()
	for _, finding := range r.Findings {
		found.Insert(finding.Severity + "[" + finding.Rule + "]")
	}
	return found
}

// verdict is all that `status` should say of an install.
type verdict struct {
	// verifies has that column for each kind of caller, where it is not "yes".
	verifies map[probe.Kind]string
	findings []string
	// words must be somewhere in the report.
	words string
}

var webhookFails = map[probe.Kind]string{probe.Admission: "no"}

var callerKinds = map[string]probe.Kind{
	"ValidatingWebhookConfiguration": probe.Admission,
	"CustomResourceDefinition":       probe.Conversion,
	"APIService":                     probe.Aggregated,
}

// expectStatus waits until `status` gives the verdict, and real calls through the API server bear out each row.
func (in *install) expectStatus(wanted verdict) (r report) {
	in.t.Helper()
	await.Success(in.t, "real calls to fare as expected", func() error { return in.callsAgree(wanted) })
	retried := false
	await.Success(in.t, "the verdict", func() error {
		exit := in.status(statusLogin, "--format=json")
		if exit.Code > 1 {
			in.t.Fatal(exit)
		}
		r = parseReport(in.t, exit.Stdout)
		err := errors.Join(wanted.compare(r, exit, len(in.calls)), in.callsAgree(wanted))
		if err == nil {
			return nil
		}
		if !retried {
			retried = true
			in.t.Logf("status is run again, as %v: %s", err, exit)
		}
		return fmt.Errorf("%w: %s", err, exit)
	})
	return r
}

func (in *install) callsAgree(wanted verdict) error {
	for _, call := range in.calls {
		if _, err := call.Call(); (err != nil) != (wanted.verifies[call.Kind] == "no") {
			return fmt.Errorf("the outcome of %s was %v", call, err)
		}
	}
	return nil
}

func (v verdict) compare(r report, exit cluster.Exit, rows int) error {
	code := 0
	if slices.ContainsFunc(v.findings, func(finding string) bool { return !strings.HasPrefix(finding, "info[") }) {
		code = 1
	}
	switch {
	case !r.findings().Equal(sets.New(v.findings...)):
		return fmt.Errorf("the findings are %v, and not %v", sets.List(r.findings()), v.findings)
	case exit.Code != code || len(r.NotExamined) > 0 || len(r.Calls) != rows:
		return fmt.Errorf("it should examine all, show %d rows and exit with %d", rows, code)
	case !strings.Contains(exit.Stdout, v.words):
		return fmt.Errorf("it does not say %q", v.words)
	}
	for _, row := range r.Calls {
		kind, _, _ := strings.Cut(row.Consumer, "/")
		wanted, isSet := v.verifies[callerKinds[kind]]
		if !isSet {
			wanted = "yes"
		}
		if row.Verifies != wanted {
			return fmt.Errorf("%s verifies: %s, and not %s", row.Consumer, row.Verifies, wanted)
		}
	}
	return nil
}
