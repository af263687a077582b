package pods

import (
	"fmt"

	"certwire.dev/e2e/internal/await"
	"certwire.dev/e2e/internal/figures"
	"certwire.dev/e2e/internal/manifest"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	serverCount = 200
	listedKinds = "mutatingwebhookconfigurations,validatingwebhookconfigurations,crds,apiservices,services,endpointslices," +
		"deployments,statefulsets,daemonsets,certificates,certificaterequests,issuers,helmreleases"
)

// manyServers times `status` on Services that share two pods and a wildcard, beside kubectl's listing of the same kinds.
func manyServers(in *install) {
	in.release(vendor)
	original := in.render(vendor)
	var copies manifest.Objects
	for i := 1; i < serverCount; i++ {
		service, configuration := original.OfKind("Service")[0].DeepCopy(), original.Consumers()[0].DeepCopy()
		service.SetName(fmt.Sprint("hook-", i))
		configuration.SetName(fmt.Sprint(in.namespace, "-", i))
		webhook := configuration.Object["webhooks"].([]any)[0].(fields)
		webhook["clientConfig"].(fields)["service"].(fields)["name"] = service.GetName()
		// No request matches this. Without any rule, `status` would take the webhook for one that is never called.
		webhook["rules"].([]any)[0].(fields)["apiGroups"] = []any{"absent.example.com"}
		copies = append(copies, service, configuration)
	}
	in.add(copies)
	await.Success(in.t, "the endpoints", func() error {
		list, err := in.Client.DiscoveryV1().EndpointSlices(in.namespace).List(in.t.Context(), metav1.ListOptions{})
		if err == nil && len(list.Items) < serverCount {
			return fmt.Errorf("there are %d slices", len(list.Items))
		}
		return err
	})

	get := in.RunAs(in.t, statusLogin, "kubectl", "get", listedKinds, "--namespace="+in.namespace, "--output=json")
	if get.Code != 0 {
		in.t.Fatal(get.Stderr)
	}
	exit := in.status(statusLogin, "--format=json")
	if err := (verdict{}).compare(parseReport(in.t, exit.Stdout), exit, serverCount); err != nil {
		in.t.Fatalf("%v: %s", err, exit)
	}
	figures.Record(in.t, "%d servers: status took %.1f s, and kubectl get %.1f s (%.1f times as long)",
		serverCount, exit.Took.Seconds(), get.Took.Seconds(), exit.Took.Seconds()/get.Took.Seconds())
}
