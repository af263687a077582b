// Package pki makes the certificates that certwire does not: the control plane's, and those an install had before.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Pair is a certificate and its key, in PEM.
type Pair struct{ Cert, Key []byte }

// NewCA makes a root.
func NewCA(name string) Pair {
	return newRoot(name, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))
}

// NewRSACA makes a root with a key of 2048 bits.
func NewRSACA(name string) Pair {
	return newRoot(name, must(rsa.GenerateKey(rand.Reader, 2048)))
}

func newRoot(name string, key crypto.Signer) Pair {
	root := &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
	return sign(root, root, key, key.Public(), key)
}

// Issue makes a serving pair for DNS names and addresses. It is RSA 2048 with no subject, so that
// it is as close as can be to what cert-manager would adopt instead of replacing.
func (ca Pair) Issue(hosts ...string) Pair {
	signer := must(tls.X509KeyPair(ca.Cert, ca.Key))
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	leaf := &x509.Certificate{
		KeyUsage:    x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, address)
		} else {
			leaf.DNSNames = append(leaf.DNSNames, host)
		}
	}
	return sign(leaf, signer.Leaf, key, key.Public(), signer.PrivateKey)
}

// IssueClient makes a pair that authenticates a user.
func (ca Pair) IssueClient(user string) Pair {
	signer := must(tls.X509KeyPair(ca.Cert, ca.Key))
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: user},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	return sign(leaf, signer.Leaf, key, key.Public(), signer.PrivateKey)
}

// Redate signs a leaf, or the CA itself, again for the year that ends at the given time.
func (ca Pair) Redate(pair Pair, end time.Time) Pair {
	signer, old := must(tls.X509KeyPair(ca.Cert, ca.Key)), must(tls.X509KeyPair(pair.Cert, pair.Key))
	old.Leaf.NotBefore, old.Leaf.NotAfter = end.AddDate(-1, 0, 0), end
	return sign(old.Leaf, signer.Leaf, old.PrivateKey, old.Leaf.PublicKey, signer.PrivateKey)
}

func sign(subject, parent *x509.Certificate, key, public, signer any) Pair {
	if subject.NotAfter.IsZero() {
		subject.NotBefore, subject.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(10, 0, 0)
	}
	der := must(x509.CreateCertificate(rand.Reader, subject, parent, public, signer))
	return Pair{
		Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		Key:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}),
	}
}

// Serials lists the serial numbers of the certificates in a PEM bundle.
func Serials(bundle []byte) []string {
	var serials []string
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			serials = append(serials, cert.SerialNumber.Text(16))
		}
	}
	return serials
}

// Verify checks a certificate against a bundle, for a host name.
func Verify(cert, bundle []byte, host string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	block, _ := pem.Decode(cert)
	_, err := must(x509.ParseCertificate(block.Bytes)).Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
	return err
}

// must is for calls that fail only when this package is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
