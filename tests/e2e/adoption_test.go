package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/pki"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// No server runs here: the test makes the Secrets as Kyverno does, and checks what cert-manager writes into them.
// Without adoptCa the CA is an ECDSA one, as it was in 0.1.0.
func TestAdoptCA(t *testing.T) {
	t.Parallel()
	s := newStage(t)

	inEachMode(t, "live CA", func(t *testing.T, mode cluster.Mode) {
		o := s.newOwnCA(t, mode)
		o.makeSecrets()
		o.apply(o.source, o.adoptCa(true), "--set=cutover=1")
		o.apply(o.source, o.adoptCa(true), "--set=cutover=2")
		o.expectRenewalUnderSameCA(o.apply(o.source, o.adoptCa(true)))
	})

	inEachMode(t, "live CA under the output of 0.1.0", func(t *testing.T, mode cluster.Mode) {
		o := s.newOwnCA(t, mode)
		o.makeSecrets()
		earlier := o.apply(o.source)
		await.Success(t, "cert-manager to give up on the RSA key", func() error {
			events, err := s.Client.CoreV1().Events(o.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=CannotRegenerateKey"})
			if err == nil && len(events.Items) == 0 {
				return errors.New("it has not said so")
			}
			return err
		})
		o.expectRenewalUnderSameCA(o.apply(earlier, o.adoptCa(true)))
	})

	parallel(t, "CA that cert-manager made for 0.1.0", func(t *testing.T) {
		o := s.newOwnCA(t, cluster.ServerSide)
		earlier := manifest.Parse(t, o.apply(o.source))
		o.CA.Cert, o.Pair.Cert = s.Issued(t, earlier.Certificate(t, true)), s.Issued(t, earlier.Certificate(t, false))
		o.expectRenewalUnderSameCA(o.apply(o.source, o.adoptCa(false)))
	})
}

// ownCA is an install of testdata/own-ca.yaml. Its fixture's CA and Pair are those from before the step under test.
type ownCA struct {
	*stage
	*fixture
	t      *testing.T
	mode   cluster.Mode
	source []byte
}

func (s *stage) newOwnCA(t *testing.T, mode cluster.Mode) *ownCA {
	o := &ownCA{stage: s, fixture: newFixture(t), t: t, mode: mode}
	o.source = o.fill(t, "own-ca")
	s.Apply(t, mode, o.source)
	return o
}

func (o *ownCA) host() string { return "hook." + o.Namespace + ".svc" }

func (o *ownCA) adoptCa(value bool) string {
	return certwire.Configured(o.t, fmt.Sprintf("{services: [{name: %s/hook, adoptCa: %v}]}", o.Namespace, value))
}

func (o *ownCA) apply(input []byte, flags ...string) []byte {
	rendered := certwire.Rewire(o.t, input, flags...)
	o.Apply(o.t, o.mode, rendered)
	return rendered
}

// makeSecrets also labels the CA's Secret, as certwire asks. Without that label cert-manager now and then replaces the key.
func (o *ownCA) makeSecrets() {
	o.CA = pki.NewRSACA("*.kyverno.svc")
	o.Pair = o.CA.Issue(o.host())
	labels := map[string]map[string]string{"own-ca": {cmapi.PartOfCertManagerControllerLabelKey: "true"}}
	for name, pair := range map[string]pki.Pair{"own-ca": o.CA, "own-pair": o.Pair} {
		_, err := o.Client.CoreV1().Secrets(o.Namespace).Create(o.t.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels[name]},
			Type:       corev1.SecretTypeTLS,
			Data:       map[string][]byte{"tls.crt": pair.Cert, "tls.key": pair.Key},
		}, metav1.CreateOptions{})
		if err != nil {
			o.t.Fatal(err)
		}
	}
}

// expectRenewalUnderSameCA renews both. The server publishes one CA at a time, so each leaf must verify under each CA.
func (o *ownCA) expectRenewalUnderSameCA(release []byte) {
	t, objects := o.t, manifest.Parse(o.t, release)
	renewed := func(isCA bool, before []byte) []byte {
		o.Renew(t, objects.Certificate(t, isCA))
		after := o.Issued(t, objects.Certificate(t, isCA))
		if bytes.Equal(before, after) {
			t.Errorf("the certificate with isCA %v is still the old one", isCA)
		}
		return after
	}
	ca := renewed(true, o.CA.Cert)
	leaf := renewed(false, o.Pair.Cert)
	for name, err := range map[string]error{
		"the old leaf under the new CA": pki.Verify(o.Pair.Cert, ca, o.host()),
		"the new leaf under the old CA": pki.Verify(leaf, o.CA.Cert, o.host()),
		"the new leaf under the new CA": pki.Verify(leaf, ca, o.host()),
	} {
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
