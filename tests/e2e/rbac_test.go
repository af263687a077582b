package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/certwire"
	"certwire.dev/e2e/internal/cluster"
	"certwire.dev/e2e/internal/host"
	"certwire.dev/e2e/internal/manifest"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const webhookConfigs = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/"

// Every request here is a real one, made with the service account's own token.
func TestRBAC(t *testing.T) {
	t.Parallel()
	s := newStage(t)

	t.Run("aggregated server", func(t *testing.T) {
		f := newFixture(t, "unverified")
		const configMaps = "/api/v1/namespaces/kube-system/configmaps"
		needed := append(reads(configMaps, "extension-apiserver-authentication"),
			post("/apis/authentication.k8s.io/v1/tokenreviews", map[string]any{"token": "any"}),
			post("/apis/authorization.k8s.io/v1/subjectaccessreviews",
				map[string]any{"user": "any", "nonResourceAttributes": map[string]any{"path": "/", "verb": "get"}}))

		// An API server with no client CA does not publish this one.
		s.Kubectl(t, nil, "create", "configmap", "extension-apiserver-authentication", "--namespace=kube-system")
		s.Apply(t, cluster.ClientSide, f.stream)
		server := s.account(t, f.Namespace, "hook")
		server.isRefused(needed...)
		s.Apply(t, cluster.ClientSide, certwire.Rewire(t, f.stream))
		server.may(needed...)
		server.isRefused(reads(configMaps, "another")...)
		server.isRefused(cluster.Request{Path: configMaps})
	})

	t.Run("Secret read through the API", func(t *testing.T) {
		f := newFixture(t, "consumers")
		rendered := certwire.Rewire(t, f.stream, certwire.Configured(t, fmt.Sprintf("{services: [{name: %s/hook, secretAccess: api}]}", f.Namespace)))
		secrets := "/api/v1/namespaces/" + f.Namespace + "/secrets"
		secretOf := func(isCA bool) string {
			return manifest.As[cmapi.Certificate](t, manifest.Parse(t, rendered).Certificate(t, isCA)).Spec.SecretName
		}
		own, ca := secretOf(false), secretOf(true)

		s.Apply(t, cluster.ClientSide, certwire.Rewire(t, f.stream))
		server := s.account(t, f.Namespace, "hook")
		server.isRefused(reads(secrets, own)...)
		s.Apply(t, cluster.ClientSide, rendered)
		server.may(reads(secrets, own)...)
		server.isRefused(slices.Concat(reads(secrets, ca), reads("/api/v1/namespaces/default/secrets", own), writes(secrets+"/"+own))...)
		server.isRefused(cluster.Request{Path: secrets})
	})

	t.Run("kept deployer", func(t *testing.T) {
		f := newFixture(t, "deployer")
		s.keepDeployer(t, f.stream, f.Namespace, "deployer")
	})

	t.Run("kept deployer of the example", func(t *testing.T) {
		s.keepDeployer(t, host.ReadFile(t, filepath.Join(repoRoot, "examples/cache-deployer/install.yaml")), "pipelines", "cache-deployer")
	})
}

func (s *stage) keepDeployer(t *testing.T, stream []byte, namespace, name string) {
	// Where the configuration exists only at run time, the default render shows what the deployer would create.
	own := manifest.Parse(t, certwire.Rewire(t, stream)).OfKind("MutatingWebhookConfiguration")
	if len(own) != 1 {
		t.Fatalf("the install has %d mutating configurations", len(own))
	}
	other := own[0].DeepCopy()
	other.SetName("not-" + other.GetName())
	ownPath, otherPath := webhookConfigs+own[0].GetName(), webhookConfigs+other.GetName()

	s.Apply(t, cluster.ClientSide, stream)
	s.Apply(t, cluster.ClientSide, append(own, other).Stream(t))
	deployer := s.account(t, namespace, name)
	deployer.may(cluster.Request{Path: ownPath})
	deployer.isRefused(writes(ownPath)...)
	s.Apply(t, cluster.ClientSide, certwire.Rewire(t, stream, "--set=bootstrap=keep"))
	deployer.may(writes(ownPath)...)
	deployer.isRefused(writes(otherPath)...)
}

func reads(collection, name string) []cluster.Request {
	list := collection + "?fieldSelector=metadata.name%3D" + name
	return []cluster.Request{{Path: collection + "/" + name}, {Path: list}, {Path: list + "&watch=true&timeoutSeconds=1"}}
}

func writes(object string) []cluster.Request {
	label := map[string]any{"metadata": map[string]any{"labels": map[string]string{"patched": "yes"}}}
	return []cluster.Request{
		{Method: http.MethodPatch, Path: object, ContentType: "application/merge-patch+json", Body: label},
		{Method: http.MethodDelete, Path: object},
	}
}

func post(collection string, spec any) cluster.Request {
	return cluster.Request{Method: http.MethodPost, Path: collection, Body: map[string]any{"spec": spec}}
}

type account struct {
	t       *testing.T
	cluster *cluster.Cluster
	token   string
}

func (s *stage) account(t *testing.T, namespace, name string) account {
	t.Helper()
	granted, err := s.Client.CoreV1().ServiceAccounts(namespace).
		CreateToken(t.Context(), name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return account{t, s.Cluster, granted.Status.Token}
}

// may waits, since the authorizer learns of a new binding a moment after it is stored.
func (a account) may(requests ...cluster.Request) {
	a.t.Helper()
	for _, request := range requests {
		request.Token = a.token
		await.Success(a.t, describe(request), func() error { return a.cluster.Do(request).Err })
	}
}

func (a account) isRefused(requests ...cluster.Request) {
	a.t.Helper()
	for _, request := range requests {
		request.Token = a.token
		if response := a.cluster.Do(request); response.Status != http.StatusForbidden {
			a.t.Errorf("%s: status %d, want 403 (%v)", describe(request), response.Status, response.Err)
		}
	}
}

func describe(request cluster.Request) string {
	return cmp.Or(request.Method, http.MethodGet) + " " + request.Path
}
