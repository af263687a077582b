package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"certwire.dev/e2e/internal/manifest"
)

// Login is a user other than the administrator.
type Login struct{ Token, Kubeconfig string }

// Login writes a kubeconfig for a token, which need not be valid.
func (c *Cluster) Login(t testing.TB, token string) Login {
	t.Helper()
	login := Login{token, filepath.Join(t.TempDir(), "kubeconfig")}
	c.writeKubeconfig(t, login.Kubeconfig, token)
	return login
}

// LoginWith creates a ClusterRole, and a ServiceAccount of the same name that is bound to it alone.
func (c *Cluster) LoginWith(t testing.TB, role manifest.Object) Login {
	t.Helper()
	name := role.GetName()
	c.create(t, role)
	c.Kubectl(t, nil, "create", "serviceaccount", name, "--namespace=default")
	c.Kubectl(t, nil, "create", "clusterrolebinding", name, "--clusterrole="+name, "--serviceaccount=default:"+name)
	return c.Login(t, strings.TrimSpace(c.MustShell(t, "", "kubectl create token --namespace=default --duration=2h "+name)))
}

// Exit is how a program ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
	Took           time.Duration
}

func (e Exit) String() string { return fmt.Sprintf("exit %d\n%s%s", e.Code, e.Stdout, e.Stderr) }

// RunAs runs a program that knows no other login, and that may fail.
func (c *Cluster) RunAs(t testing.TB, login Login, program string, args ...string) Exit {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := c.command(program, args...)
	command.Env = append(command.Env, "KUBECONFIG="+login.Kubeconfig)
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Exit{command.ProcessState.ExitCode(), stdout.String(), stderr.String(), time.Since(start)}
}
