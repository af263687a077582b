package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/manifest"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Collection is the path of a resource. The namespace is empty for a cluster-scoped one.
func Collection(resource schema.GroupVersionResource, namespace string) string {
	root := path.Join("/apis", resource.Group, resource.Version)
	if resource.Group == "" {
		root = path.Join("/api", resource.Version)
	}
	if namespace != "" {
		root = path.Join(root, "namespaces", namespace)
	}
	return path.Join(root, resource.Resource)
}

// PathOf asks discovery where an object lives.
func (c *Cluster) PathOf(object manifest.Object) (string, error) {
	version := object.GroupVersionKind().GroupVersion()
	response := c.Do(Request{Path: Collection(version.WithResource(""), "")})
	var served metav1.APIResourceList
	if err := cmp.Or(response.Err, json.Unmarshal(response.Body, &served)); err != nil {
		return "", fmt.Errorf("discovering %s: %w", version, err)
	}
	for _, resource := range served.APIResources {
		if resource.Kind == object.GetKind() && !strings.Contains(resource.Name, "/") {
			namespace := ""
			if resource.Namespaced {
				namespace = cmp.Or(object.GetNamespace(), "default")
			}
			return path.Join(Collection(version.WithResource(resource.Name), namespace), object.GetName()), nil
		}
	}
	return "", fmt.Errorf("%s has no kind %s", version, object.GetKind())
}

func (c *Cluster) mustPathOf(t testing.TB, object manifest.Object) string {
	t.Helper()
	at, err := c.PathOf(object)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func (c *Cluster) create(t testing.TB, object manifest.Object) {
	t.Helper()
	if err := c.Do(Request{Method: http.MethodPost, Path: path.Dir(c.mustPathOf(t, object)), Body: object}).Err; err != nil {
		t.Fatalf("%s: %v", manifest.ID(object), err)
	}
}

// Live returns an object as the API server holds it now.
func (c *Cluster) Live(t testing.TB, object manifest.Object) manifest.Object {
	t.Helper()
	live := &unstructured.Unstructured{}
	response := c.Do(Request{Path: c.mustPathOf(t, object)})
	if err := cmp.Or(response.Err, live.UnmarshalJSON(response.Body)); err != nil {
		t.Fatalf("%s: %v", manifest.ID(object), err)
	}
	return live
}

// Delete removes objects and waits until they have gone.
func (c *Cluster) Delete(t testing.TB, objects manifest.Objects) {
	t.Helper()
	for _, object := range objects {
		at := c.mustPathOf(t, object)
		await.Success(t, "the deletion of "+at, func() error {
			// A Job's default leaves a finalizer that only the garbage collector removes.
			deletion := c.Do(Request{Method: http.MethodDelete, Path: at + "?propagationPolicy=Background"})
			if object.GetKind() == "Namespace" {
				c.Do(Request{Method: http.MethodPut, Path: at + "/finalize", Body: object})
			}
			if c.Do(Request{Path: at}).Status == http.StatusNotFound {
				return nil
			}
			return cmp.Or(deletion.Err, fmt.Errorf("it is still there"))
		})
	}
}

// EnsureNamespace also makes the default account, which a pod needs and no controller here provides.
func (c *Cluster) EnsureNamespace(t testing.TB, name string, labels map[string]string) {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	_, first := c.Client.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
	_, second := c.Client.CoreV1().ServiceAccounts(name).Create(t.Context(), account, metav1.CreateOptions{})
	for _, err := range []error{first, second} {
		if err != nil && !apierrors.IsAlreadyExists(err) {
			t.Fatal(err)
		}
	}
}

// DryRun is a strict server-side apply that stores nothing.
func (c *Cluster) DryRun(object manifest.Object) error {
	at, err := c.PathOf(object)
	if err != nil {
		return err
	}
	return c.Do(Request{
		Method:      http.MethodPatch,
		Path:        at + "?dryRun=All&fieldManager=e2e&force=true&fieldValidation=Strict",
		ContentType: "application/apply-patch+yaml",
		Body:        object,
	}).Err
}
