package cluster

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

// Mode is a way to apply. The two treat a field that another writer owns, such as caBundle, differently.
type Mode string

const (
	ClientSide Mode = "client-side"
	ServerSide Mode = "server-side"
)

// Modes lists them all.
var Modes = []Mode{ClientSide, ServerSide}

// Apply gives a stream to kubectl as it is. It never forces, so a conflict with cainjector fails the test.
func (c *Cluster) Apply(t testing.TB, mode Mode, stream []byte) {
	t.Helper()
	if mode == ServerSide {
		c.Kubectl(t, stream, "apply", "--server-side", "--filename=-")
	} else {
		c.Kubectl(t, stream, "apply", "--filename=-")
	}
}

// Kubectl runs kubectl as the administrator.
func (c *Cluster) Kubectl(t testing.TB, stdin []byte, args ...string) {
	t.Helper()
	if err := c.TryKubectl(stdin, args...); err != nil {
		t.Fatal(err)
	}
}

// TryKubectl is for a command that may fail.
func (c *Cluster) TryKubectl(stdin []byte, args ...string) error {
	command := c.command("kubectl", args...)
	command.Stdin = bytes.NewReader(stdin)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}
