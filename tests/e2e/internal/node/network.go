package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// listen takes the API server's connections to cluster IPs. They end in this process; nothing is dialled.
func (n *Node) listen(t testing.TB) {
	t.Helper()
	listener, err := net.Listen("unix", n.cluster.EgressSocket())
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: http.HandlerFunc(n.connect)}
	t.Cleanup(func() { server.Close() })
	go server.Serve(listener)
}

func (n *Node) connect(w http.ResponseWriter, r *http.Request) {
	service, pair, refusal := n.route(r.RequestURI)
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(time.Minute))
	if refusal != nil {
		// The API server quotes the status line in its error, so the reason reaches the test's output.
		fmt.Fprintf(conn, "HTTP/1.1 503 %q\r\nContent-Length: 0\r\n\r\n", refusal)
		return
	}
	io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	serveOnce(conn, service, pair)
}

// route follows an address to its Service, pod, container and certificate.
func (n *Node) route(address string) (string, tls.Certificate, error) {
	for _, service := range n.services() {
		for _, port := range service.Spec.Ports {
			if address == net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(port.Port))) {
				pair, err := n.backend(service, port.TargetPort)
				return service.Namespace + "/" + service.Name, pair, err
			}
		}
	}
	return "", tls.Certificate{}, errors.New("no Service has this address")
}

func (n *Node) backend(service *corev1.Service, target intstr.IntOrString) (tls.Certificate, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	selector := labels.SelectorFromSet(service.Spec.Selector)
	for _, w := range n.workloads {
		if w.namespace == service.Namespace && w.serving != nil && selector.Matches(labels.Set(w.serving.template.Labels)) {
			if container := listener(w.serving.template.Spec.Containers, target); container != nil {
				return w.serving.pair(container)
			}
		}
	}
	return tls.Certificate{}, fmt.Errorf("no running pod has port %s", target.String())
}

func listener(containers []corev1.Container, target intstr.IntOrString) *corev1.Container {
	for i, container := range containers {
		for _, port := range container.Ports {
			if target == intstr.FromInt32(port.ContainerPort) || target == intstr.FromString(port.Name) {
				return &containers[i]
			}
		}
	}
	// A numbered port need not be declared.
	if target.Type == intstr.Int && len(containers) == 1 {
		return &containers[0]
	}
	return nil
}

func (n *Node) services() []*corev1.Service {
	services, _ := n.cache.Core().V1().Services().Lister().List(labels.Everything())
	return services
}

// publishEndpoints is for the aggregator, which refuses a Service without any but still connects to the cluster IP.
// Validation forbids loopback here, so the address is one reserved for documentation.
func (n *Node) publishEndpoints(ctx context.Context, published map[types.UID]bool) {
	for _, service := range n.services() {
		if published[service.UID] || len(service.Spec.Selector) == 0 {
			continue
		}
		slice := &discoveryv1.EndpointSlice{
			ObjectMeta: metav1.ObjectMeta{
				GenerateName: service.Name + "-",
				Labels:       map[string]string{discoveryv1.LabelServiceName: service.Name},
			},
			AddressType: discoveryv1.AddressTypeIPv4,
			Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{"192.0.2.1"}}},
		}
		for _, port := range service.Spec.Ports {
			slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port})
		}
		_, err := n.cluster.Client.DiscoveryV1().EndpointSlices(service.Namespace).Create(ctx, slice, metav1.CreateOptions{})
		published[service.UID] = err == nil
	}
}
