package cluster

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"certwire.dev/e2e/internal/await"
	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	cmmeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	"github.com/cert-manager/cert-manager/pkg/util/pki"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VaultIssuer is the issuerRef whose requests go to the server of StartVault.
const VaultIssuer = "{group: vault.example.com, kind: VaultClusterIssuer, name: vault}"

const (
	vaultToken = "e2e"
	requests   = "/apis/cert-manager.io/v1/certificaterequests"
)

type vault struct{ address string }

type signed struct {
	Certificate string `json:"certificate"`
	IssuingCA   string `json:"issuing_ca"`
}

// StartVault runs a Vault dev server with a role for Services' names only, and returns its CA.
// cert-manager's Vault issuer is not built in, so requests are forwarded from here, with the parameters that it sends.
func (c *Cluster) StartVault(t *testing.T) (ca []byte) {
	t.Helper()
	v := vault{fmt.Sprint("127.0.0.1:", freePort(t))}
	c.spawn(t, "vault", "vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+vaultToken, "-dev-listen-address="+v.address)
	await.Success(t, "Vault", func() error {
		_, err := v.post("sys/mounts/pki", map[string]any{"type": "pki", "config": map[string]string{"max_lease_ttl": "87600h"}})
		return err
	})
	root, err := v.post("pki/root/generate/internal", map[string]any{"common_name": "Company CA", "ttl": "87600h"})
	if err == nil {
		_, err = v.post("pki/roles/services", map[string]any{"allowed_domains": "svc,svc.cluster.local", "allow_subdomains": true})
	}
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			c.forwardRequests(v)
			time.Sleep(200 * time.Millisecond)
		}
	}()
	return []byte(root.Certificate + "\n")
}

// Refusal waits until a request in a namespace has failed, and returns the issuer's message.
func (c *Cluster) Refusal(t *testing.T, namespace string) (message string) {
	t.Helper()
	await.Success(t, "a refusal", func() error {
		for _, request := range c.certificateRequests() {
			if request.Namespace == namespace && request.Status.FailureTime != nil {
				message = request.Status.Conditions[len(request.Status.Conditions)-1].Message
				return nil
			}
		}
		return fmt.Errorf("no request in %s has failed", namespace)
	})
	return message
}

// certificateRequests is empty if the list cannot be read. Its callers all ask again.
func (c *Cluster) certificateRequests() []cmapi.CertificateRequest {
	var list cmapi.CertificateRequestList
	_ = json.Unmarshal(c.Do(Request{Path: requests}).Body, &list)
	return list.Items
}

func (c *Cluster) forwardRequests(v vault) {
	for _, request := range c.certificateRequests() {
		// Its one condition is then the approval.
		if request.Spec.IssuerRef.Name != "vault" || len(request.Status.Conditions) != 1 {
			continue
		}
		now := metav1.Now()
		ready := cmapi.CertificateRequestCondition{
			Type: cmapi.CertificateRequestConditionReady, Status: cmmeta.ConditionTrue, Reason: cmapi.CertificateRequestReasonIssued,
			LastTransitionTime: &now,
		}
		if answer, err := v.sign(request.Spec); err != nil {
			ready.Status, ready.Reason, ready.Message = cmmeta.ConditionFalse, cmapi.CertificateRequestReasonFailed, err.Error()
			request.Status.FailureTime = &now
		} else {
			request.Status.Certificate, request.Status.CA = []byte(answer.Certificate+"\n"), []byte(answer.IssuingCA+"\n")
		}
		request.Status.Conditions = append(request.Status.Conditions, ready)
		path := fmt.Sprintf("/apis/cert-manager.io/v1/namespaces/%s/certificaterequests/%s/status", request.Namespace, request.Name)
		// After a conflict, the next round tries again.
		c.Do(Request{Method: http.MethodPut, Path: path, Body: request})
	}
}

func (v vault) sign(spec cmapi.CertificateRequestSpec) (signed, error) {
	csr, err := pki.DecodeX509CertificateRequestBytes(spec.Request)
	if err != nil {
		return signed{}, err
	}
	return v.post("pki/sign/services", map[string]any{
		"csr":                  string(spec.Request),
		"common_name":          csr.Subject.CommonName,
		"alt_names":            strings.Join(csr.DNSNames, ","),
		"ip_sans":              strings.Join(pki.IPAddressesToString(csr.IPAddresses), ","),
		"ttl":                  cmp.Or(spec.Duration, &metav1.Duration{Duration: cmapi.DefaultCertificateDuration}).Duration.String(),
		"exclude_cn_from_sans": true,
	})
}

func (v vault) post(path string, parameters map[string]any) (signed, error) {
	body, err := json.Marshal(parameters)
	if err != nil {
		return signed{}, err
	}
	request, err := http.NewRequest(http.MethodPost, "http://"+v.address+"/v1/"+path, bytes.NewReader(body))
	if err != nil {
		return signed{}, err
	}
	request.Header.Set("X-Vault-Token", vaultToken)
	reply, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return signed{}, err
	}
	defer reply.Body.Close()
	var answer struct {
		Data   signed
		Errors []string
	}
	_ = json.NewDecoder(reply.Body).Decode(&answer) // A success may have no body.
	if reply.StatusCode >= http.StatusMultipleChoices {
		return signed{}, fmt.Errorf("%s: %s", reply.Status, strings.Join(answer.Errors, "; "))
	}
	return answer.Data, nil
}
