package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// InstallCertManagerAPI serves cert-manager's kinds and validates them, but issues nothing.
func (c *Cluster) InstallCertManagerAPI(t *testing.T) {
	t.Helper()
	crds := filepath.Join(host.Module(t, ".", "github.com/cert-manager/cert-manager"), "deploy", "crds")
	c.Kubectl(t, nil, "create", "--validate=false", "--filename="+crds)
	c.EnsureNamespace(t, "cert-manager", nil)
	await.Success(t, "cert-manager's kinds", func() error {
		kinds, err := c.Client.Discovery().ServerResourcesForGroupVersion(cmapi.SchemeGroupVersion.String())
		// Four kinds, each with its status.
		if err == nil && len(kinds.APIResources) < 8 {
			return fmt.Errorf("only %d resources are served", len(kinds.APIResources))
		}
		return err
	})
	c.startValidation(t)
}

// StartController runs the controllers that issue certificates.
func (c *Cluster) StartController(t testing.TB) {
	t.Helper()
	c.spawn(t, "controller", "certmanager", "controller")
}

// With no rules this is never called.
const injectorCanary = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: e2e-canary
  annotations: {cert-manager.io/inject-apiserver-ca: "true"}
webhooks:
  - name: canary.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: none, namespace: cert-manager}}
`

// StartInjector runs cainjector with the given feature gates, and returns once it has injected something.
// One that was still starting would lose a cut-over's race with the pod.
func (c *Cluster) StartInjector(t testing.TB, gates ...string) (stop func()) {
	t.Helper()
	stop = c.spawn(t, "cainjector", "certmanager", append([]string{"cainjector"}, gates...)...)
	canary := manifest.Parse(t, []byte(injectorCanary))
	c.create(t, canary[0])
	await.Success(t, "cainjector", func() error {
		config := manifest.As[admissionv1.ValidatingWebhookConfiguration](t, c.Live(t, canary[0]))
		if len(config.Webhooks[0].ClientConfig.CABundle) == 0 {
			return errors.New("it has injected nothing")
		}
		return nil
	})
	c.Delete(t, canary)
	return stop
}

// AwaitIssued returns a Certificate once it is Ready and at rest.
func (c *Cluster) AwaitIssued(t testing.TB, object manifest.Object) (certificate *cmapi.Certificate) {
	t.Helper()
	await.Success(t, manifest.ID(object), func() error {
		certificate = manifest.As[cmapi.Certificate](t, c.Live(t, object))
		if !holds(certificate, cmapi.CertificateConditionReady) || holds(certificate, cmapi.CertificateConditionIssuing) {
			return fmt.Errorf("its conditions are %+v", certificate.Status.Conditions)
		}
		return nil
	})
	return certificate
}

// Issued returns the PEM that a Certificate's Secret holds now.
func (c *Cluster) Issued(t testing.TB, object manifest.Object) (content []byte) {
	t.Helper()
	await.Success(t, "an issued Secret", func() error {
		certificate := c.AwaitIssued(t, object)
		secret, err := c.Client.CoreV1().Secrets(certificate.Namespace).Get(t.Context(), certificate.Spec.SecretName, metav1.GetOptions{})
		content = secret.Data["tls.crt"]
		return err
	})
	return content
}

// Renew does what `cmctl renew` does, and waits for the new certificate.
func (c *Cluster) Renew(t testing.TB, object manifest.Object) {
	t.Helper()
	var before int
	await.Success(t, "the order to renew", func() error {
		certificate := c.AwaitIssued(t, object)
		before = revision(certificate)
		certificate.Status.Conditions = append(certificate.Status.Conditions, cmapi.CertificateCondition{
			Type:               cmapi.CertificateConditionIssuing,
			Status:             cmmeta.ConditionTrue,
			Reason:             "ManuallyTriggered",
			LastTransitionTime: new(metav1.Now()),
			ObservedGeneration: certificate.Generation,
		})
		return c.Do(Request{Method: http.MethodPut, Path: c.mustPathOf(t, object) + "/status", Body: certificate}).Err
	})
	await.Success(t, "the renewal", func() error {
		if revision(c.AwaitIssued(t, object)) == before {
			return fmt.Errorf("%s is still at revision %d", manifest.ID(object), before)
		}
		return nil
	})
}

func holds(certificate *cmapi.Certificate, kind cmapi.CertificateConditionType) bool {
	for _, condition := range certificate.Status.Conditions {
		if condition.Type == kind && condition.ObservedGeneration == certificate.Generation {
			return condition.Status == cmmeta.ConditionTrue
		}
	}
	return false
}

func revision(certificate *cmapi.Certificate) int {
	if certificate.Status.Revision == nil {
		return 0
	}
	return *certificate.Status.Revision
}
