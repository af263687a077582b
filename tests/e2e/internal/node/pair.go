package node

import (
	"cmp"
	"crypto/tls"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"certwire.dev/e2e/internal/pki"
	corev1 "k8s.io/api/core/v1"
)

const controllerRuntimeDir = "/tmp/k8s-webhook-server/serving-certs"

// compiledIn holds the paths that an image opens with no flag to name them.
var compiledIn = map[string][2]string{
	"cache-server": {"/etc/webhook/certs/cert.pem", "/etc/webhook/certs/key.pem"},
}

var madeUp = sync.OnceValue(func() pki.Pair { return pki.NewCA("made up at start").Issue("localhost") })

// pair loads a container's certificate anew, as a server that reloads would.
func (p *pod) pair(container *corev1.Container) (tls.Certificate, error) {
	certFile := flag(container, "tls-cert-file")
	keyFile := flag(container, "tls-private-key-file", "tls-key-file")
	image, _, _ := strings.Cut(path.Base(container.Image), ":")
	switch paths, known := compiledIn[image]; {
	case certFile != "" || keyFile != "":
	case known:
		certFile, keyFile = paths[0], paths[1]
	case flag(container, "secure-port") != "":
		// As k8s.io/apiserver does when it is given no pair.
		return tls.X509KeyPair(madeUp().Cert, madeUp().Key)
	default:
		dir := cmp.Or(flag(container, "cert-dir", "webhook-cert-path"), controllerRuntimeDir)
		certFile, keyFile = path.Join(dir, "tls.crt"), path.Join(dir, "tls.key")
	}
	cert, certErr := p.open(container, certFile)
	key, keyErr := p.open(container, keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// flag returns the last value given under any of the names.
func flag(container *corev1.Container, names ...string) (value string) {
	words := slices.Concat(container.Command, container.Args)
	for i, word := range words {
		name, rest, joined := strings.Cut(word, "=")
		if !strings.HasPrefix(name, "-") || !slices.Contains(names, strings.TrimLeft(name, "-")) {
			continue
		}
		if joined {
			value = rest
		} else if i+1 < len(words) {
			value = words[i+1]
		}
	}
	return value
}
