package node

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Receipt starts the text that every answer carries; the serial number of the certificate follows it.
// Without one a call may have passed merely because no webhook was asked.
func Receipt(service, path string) string {
	return fmt.Sprintf("answered by %s at /%s with certificate ", service, strings.Trim(path, "/"))
}

// serveOnce closes after one request. A connection kept open would outlive a bad certificate and hide it.
func serveOnce(conn net.Conn, service string, pair tls.Certificate) {
	secure := tls.Server(conn, &tls.Config{Certificates: []tls.Certificate{pair}, SessionTicketsDisabled: true})
	defer secure.Close()
	request, err := http.ReadRequest(bufio.NewReader(secure))
	if err != nil {
		return
	}
	receipt := Receipt(service, request.URL.Path) + pair.Leaf.SerialNumber.Text(16)
	response := http.Response{StatusCode: http.StatusOK, ProtoMajor: 1, ProtoMinor: 1, Close: true}
	reply, err := answer(request, receipt)
	if err != nil {
		response.StatusCode, reply = http.StatusNotFound, err.Error()
	}
	body, _ := json.Marshal(reply)
	response.Header = http.Header{"Content-Type": {"application/json"}, "Warning": {fmt.Sprintf("299 - %q", receipt)}}
	response.ContentLength, response.Body = int64(len(body)), io.NopCloser(bytes.NewReader(body))
	response.Write(secure)
}

func answer(request *http.Request, receipt string) (any, error) {
	if request.Method == http.MethodGet {
		return get(request.URL.Path)
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	var review metav1.TypeMeta
	if err := json.Unmarshal(body, &review); err != nil {
		return nil, err
	}
	if review.Kind == "ConversionReview" {
		return convert(body, receipt)
	}
	return admit(body, receipt)
}

// get answers as an aggregated API with one resource.
func get(path string) (any, error) {
	version, found := strings.CutPrefix(path, "/apis/")
	if !found {
		return nil, fmt.Errorf("nothing is served at %s", path)
	}
	if version, found := strings.CutSuffix(version, "/samples/probe"); found {
		return metav1.TypeMeta{APIVersion: version, Kind: "Sample"}, nil
	}
	return metav1.APIResourceList{
		TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
		GroupVersion: version,
		APIResources: []metav1.APIResource{{Name: "samples", Kind: "Sample", Verbs: []string{"get"}}},
	}, nil
}

func admit(body []byte, receipt string) (any, error) {
	var review admissionv1.AdmissionReview
	if err := json.Unmarshal(body, &review); err != nil {
		return nil, err
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Warnings: []string{receipt}}
	review.Request = nil
	return review, nil
}

func convert(body []byte, receipt string) (any, error) {
	var review apiextensionsv1.ConversionReview
	if err := json.Unmarshal(body, &review); err != nil {
		return nil, err
	}
	response := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, raw := range review.Request.Objects {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(raw.Raw); err != nil {
			return nil, err
		}
		object.SetAPIVersion(review.Request.DesiredAPIVersion)
		// Probes write only the stored version, so no receipt reaches storage to vouch for a later call.
		object.SetAnnotations(map[string]string{"receipt": receipt})
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: object})
	}
	review.Request, review.Response = nil, response
	return review, nil
}
