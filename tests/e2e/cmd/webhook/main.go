// Command webhook is an admission and conversion webhook on controller-runtime's server, which loads and reloads the pair.
// It also serves an aggregated API with no resources.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net/http"
	"path/filepath"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const defaultDir = "/tmp/k8s-webhook-server/serving-certs"

func main() {
	cert := flag.String("tls-cert-file", defaultDir+"/tls.crt", "the serving certificate")
	key := flag.String("tls-private-key-file", defaultDir+"/tls.key", "its key, in the same folder")
	flag.Parse()
	ctrl.SetLogger(klog.Background())

	server := webhook.NewServer(webhook.Options{
		CertDir:  filepath.Dir(*cert),
		CertName: filepath.Base(*cert),
		KeyName:  filepath.Base(*key),
	})
	server.Register("/validate", closing(&admission.Webhook{Handler: admission.HandlerFunc(deny)}))
	server.Register("/convert", closing(http.HandlerFunc(convert)))
	server.Register("/apis/empty.example.com/v1", closing(http.HandlerFunc(discover)))
	if err := server.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}

// closing makes each call need a handshake. An open connection would go on working whatever the certificate.
func closing(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		handler.ServeHTTP(w, r)
	})
}

func deny(context.Context, admission.Request) admission.Response {
	return admission.Denied("this is only a probe")
}

func discover(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	list := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"}, GroupVersion: "empty.example.com/v1"}
	if err := json.NewEncoder(w).Encode(list); err != nil {
		log.Print(err)
	}
}

func convert(w http.ResponseWriter, r *http.Request) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "not a ConversionReview", http.StatusBadRequest)
		return
	}
	review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &object})
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(review); err != nil {
		log.Print(err)
	}
}
