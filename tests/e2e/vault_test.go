package e2e

import (
	"fmt"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
)

// A real Vault signs the leaves, with a role for the names of Services only.
func TestVault(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	ca := s.StartVault(t)
	withVault := func(t *testing.T, more string) string {
		return certwire.Configured(t, fmt.Sprintf("{issuerRef: %s, %s}", cluster.VaultIssuer, more))
	}
	// moveInStages ends with a renewal, so that Vault signs twice.
	moveInStages := func(l *live, input []byte, config string) {
		for _, stage := range []string{"--set=cutover=1", "--set=cutover=2"} {
			input = certwire.Render(l.t, input, config, stage)
			l.release(input)
			l.awaitTrusted(ca)
		}
		l.Delete(l.t, l.release(certwire.Rewire(l.t, input, config)).OfKind("Certificate"))
		l.awaitIssuedCertificate(l.leaf())
		l.renewLeaf()
		l.expectNoFailure()
	}

	parallel(t, "from certgen", func(t *testing.T) {
		f := newFixture(t, "certgen", "consumers")
		names := "certificate: {dnsNames: ['${SERVICE}.${NAMESPACE}.svc'], privateKey: {size: 3072}}"
		moveInStages(s.goLive(t, f, cluster.ServerSide, f.stream), f.stream, withVault(t, names))
	})

	parallel(t, "from a vendor's Certificate", func(t *testing.T) {
		f := newFixture(t, "self-signed", "consumers")
		moveInStages(s.goLive(t, f, cluster.ServerSide, f.stream), f.stream, withVault(t, "existing: reissue"))
	})

	parallel(t, "from the private CA", func(t *testing.T) {
		f := newFixture(t, "consumers")
		earlier := certwire.Rewire(t, f.stream)
		moveInStages(s.goLive(t, f, cluster.ServerSide, earlier), earlier, withVault(t, "existing: reissue"))
	})

	// The old pair has the names and the key type that cert-manager is asked for.
	parallel(t, "into the old Secret", func(t *testing.T) {
		f := newFixture(t, "inline", "consumers")
		l := s.goLive(t, f, cluster.ServerSide, f.stream)
		config := withVault(t, fmt.Sprintf("keepCaBundle: true, services: [{name: %s/hook, secretName: hook-pair}]", f.Namespace))
		s.node.Outlast(f.Namespace, func() {
			l.release(certwire.Rewire(t, f.stream, config))
			l.awaitTrusted(ca)
		})
		l.awaitIssuedCertificate(l.leaf())
		l.expectNoFailure()
	})

	parallel(t, "control: a common name that is no host", func(t *testing.T) {
		f := newFixture(t, "consumers")
		s.Apply(t, cluster.ServerSide, certwire.Rewire(t, f.stream, withVault(t, "certificate: {commonName: hook (certwire)}")))
		if refusal := s.Refusal(t, f.Namespace); !strings.Contains(refusal, "common name") {
			t.Errorf("Vault said %q", refusal)
		}
	})
}
