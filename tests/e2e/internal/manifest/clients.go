package manifest

import (
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// Client is a Service that the API server calls, and the bundle that it trusts for the call.
type Client struct {
	Service types.NamespacedName
	Bundle  []byte
}

// Clients lists the calls to Services that a consumer sets up.
func Clients(t testing.TB, consumer Object) (clients []Client) {
	t.Helper()
	add := func(namespace, name string, bundle []byte) {
		clients = append(clients, Client{types.NamespacedName{Namespace: namespace, Name: name}, bundle})
	}
	switch consumer.GetKind() {
	case "APIService":
		if spec := As[apiregistrationv1.APIService](t, consumer).Spec; spec.Service != nil {
			add(spec.Service.Namespace, spec.Service.Name, spec.CABundle)
		}
	case "CustomResourceDefinition":
		if conversion := As[apiextensionsv1.CustomResourceDefinition](t, consumer).Spec.Conversion; conversion != nil && conversion.Webhook != nil {
			if config := conversion.Webhook.ClientConfig; config.Service != nil {
				add(config.Service.Namespace, config.Service.Name, config.CABundle)
			}
		}
	default:
		// A mutating configuration has the same fields, as far as they matter here.
		for _, webhook := range As[admissionv1.ValidatingWebhookConfiguration](t, consumer).Webhooks {
			if config := webhook.ClientConfig; config.Service != nil {
				add(config.Service.Namespace, config.Service.Name, config.CABundle)
			}
		}
	}
	return clients
}
