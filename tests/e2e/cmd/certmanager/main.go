// Command certmanager runs cert-manager's own controllers against the cluster in KUBECONFIG.
// Its released programs are separate modules that cannot be installed with the go command,
// so this one starts the same packages.
//
//	certmanager controller
//	certmanager cainjector [FEATURE=BOOL]
package main

import (
	"context"
	"fmt"
	"os"

	utilfeature "github.com/cert-manager/cert-manager/pkg/util/feature"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "certmanager:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	roles := map[string]func(ctx context.Context, kubeconfig string) error{
		"controller": runController,
		"cainjector": runInjector,
	}
	if len(args) == 0 || roles[args[0]] == nil {
		return fmt.Errorf("usage: certmanager controller|cainjector [FEATURE=BOOL]")
	}
	for _, gate := range args[1:] {
		if err := utilfeature.DefaultMutableFeatureGate.Set(gate); err != nil {
			return err
		}
	}
	ctrl.SetLogger(klog.Background())
	return roles[args[0]](ctrl.SetupSignalHandler(), os.Getenv("KUBECONFIG"))
}
