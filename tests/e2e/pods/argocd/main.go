// Argocd is the two components of Argo CD that a sync needs. The first argument chooses one.
package main

import (
	"os"

	controller "github.com/argoproj/argo-cd/v3/cmd/argocd-application-controller/commands"
	server "github.com/argoproj/argo-cd/v3/cmd/argocd-repo-server/commands"
	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "argocd"}
	root.AddCommand(controller.NewCommand(), server.NewCommand())
	if root.Execute() != nil {
		os.Exit(1)
	}
}
