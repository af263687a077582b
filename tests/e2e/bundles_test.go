package e2e

import (
	"encoding/base64"
	"fmt"
	"slices"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/manifest"
	"certwire.dev/e2e/internal/pki"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// bundlePointers says where each consumer of a fixture keeps its one bundle.
var bundlePointers = map[string]string{
	"MutatingWebhookConfiguration":   "/webhooks/0/clientConfig/caBundle",
	"ValidatingWebhookConfiguration": "/webhooks/0/clientConfig/caBundle",
	"CustomResourceDefinition":       "/spec/conversion/webhook/clientConfig/caBundle",
	"APIService":                     "/spec/caBundle",
}

func (l *live) awaitTrusted(ca []byte)    { l.awaitBundles(ca, true) }
func (l *live) awaitDistrusted(ca []byte) { l.awaitBundles(ca, false) }

// awaitBundles waits until every consumer's bundle holds a CA certificate, or none does.
func (l *live) awaitBundles(ca []byte, wanted bool) {
	l.t.Helper()
	serial := pki.Serials(ca)[0]
	for _, consumer := range l.objects.Consumers() {
		await.Success(l.t, fmt.Sprintf("trust in %s to be %v", serial, wanted), func() error {
			if held := pki.Serials(manifest.Clients(l.t, l.Live(l.t, consumer))[0].Bundle); slices.Contains(held, serial) != wanted {
				return fmt.Errorf("%s holds %v", manifest.ID(consumer), held)
			}
			return nil
		})
	}
}

// setBundles writes a bundle into the live consumers, behind the back of kubectl apply.
func (l *live) setBundles(bundle []byte) {
	l.t.Helper()
	for _, consumer := range l.objects.Consumers() {
		patch := fmt.Sprintf(`[{"op": "add", "path": %q, "value": %q}]`,
			bundlePointers[consumer.GetKind()], base64.StdEncoding.EncodeToString(bundle))
		l.Kubectl(l.t, nil, "patch", consumer.GetKind(), consumer.GetName(), "--type=json", "--patch="+patch)
	}
}

// runCertgen does the work of the Jobs in testdata/certgen.yaml, which keep a Secret that is already there.
func (l *live) runCertgen() {
	l.t.Helper()
	_, err := l.Client.CoreV1().Secrets(l.Namespace).Create(l.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "hook-pair"},
		Data:       map[string][]byte{"ca": l.CA.Cert, "cert": l.Pair.Cert, "key": l.Pair.Key},
	}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		l.t.Fatal(err)
	}
	l.setBundles(l.CA.Cert)
}
