// Package manifest reads YAML streams as kubectl does, with no code in common with certwire.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	emitter "sigs.k8s.io/yaml"
)

// Object is one Kubernetes object of any kind.
type Object = *unstructured.Unstructured

// Objects is an install, in the order of its documents.
type Objects []Object

// Parse reads a stream, passing over empty documents and opening Lists.
func Parse(t testing.TB, stream []byte) Objects {
	t.Helper()
	var objects Objects
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		object := &unstructured.Unstructured{}
		if err := errors.Join(err, yaml.Unmarshal(document, &object.Object)); err != nil {
			t.Fatal(err)
		}
		if object.IsList() {
			for _, item := range object.Object["items"].([]any) {
				objects = append(objects, &unstructured.Unstructured{Object: item.(map[string]any)})
			}
		} else if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// ID tells an object from every other in an install.
func ID(object Object) string {
	return path.Join(object.GroupVersionKind().GroupKind().String(), object.GetNamespace(), object.GetName())
}

// As gives a typed copy of an object.
func As[T any](t testing.TB, object Object) *T {
	t.Helper()
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		t.Fatalf("%s: %v", ID(object), err)
	}
	return typed
}

// Where keeps the objects that pass a test.
func (objects Objects) Where(keep func(Object) bool) Objects {
	return slices.DeleteFunc(slices.Clone(objects), func(object Object) bool { return !keep(object) })
}

// OfKind keeps the objects of the given kinds.
func (objects Objects) OfKind(kinds ...string) Objects {
	return objects.Where(func(object Object) bool { return slices.Contains(kinds, object.GetKind()) })
}

// Find returns this install's version of an object, or nil.
func (objects Objects) Find(wanted Object) Object {
	id := ID(wanted)
	for _, object := range objects {
		if ID(object) == id {
			return object
		}
	}
	return nil
}

// Without keeps the objects that another install lacks.
func (objects Objects) Without(others Objects) Objects {
	return objects.Where(func(object Object) bool { return others.Find(object) == nil })
}

// Consumers keeps the kinds that can hold a caBundle.
func (objects Objects) Consumers() Objects {
	return objects.OfKind("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
		"CustomResourceDefinition", "APIService")
}

// Certificate returns an install's one CA, or its one leaf.
func (objects Objects) Certificate(t testing.TB, isCA bool) Object {
	t.Helper()
	found := objects.OfKind("Certificate").Where(func(object Object) bool {
		marked, _, _ := unstructured.NestedBool(object.Object, "spec", "isCA")
		return marked == isCA
	})
	if len(found) != 1 {
		t.Fatalf("the install has %d Certificates with isCA %v", len(found), isCA)
	}
	return found[0]
}

// Stream writes the objects out again, as YAML.
func (objects Objects) Stream(t testing.TB) []byte {
	t.Helper()
	var stream []byte
	for _, object := range objects {
		document, err := emitter.Marshal(object.Object)
		if err != nil {
			t.Fatal(err)
		}
		stream = append(append(stream, "---\n"...), document...)
	}
	return stream
}
