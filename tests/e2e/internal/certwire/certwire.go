// Package certwire runs the binary under test, which CERTWIRE names.
package certwire

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"certwire.dev/e2e/internal/host"
)

// Render pipes a stream through `certwire render`.
func Render(t *testing.T, stream []byte, flags ...string) []byte {
	t.Helper()
	command := exec.Command(os.Getenv("CERTWIRE"), append(append([]string{"render"}, flags...), "-")...)
	command.Stdin = bytes.NewReader(stream)
	return host.Output(t, command)
}

// Rewire renders an install that must change, so that one left untouched fails here and says why.
func Rewire(t *testing.T, stream []byte, flags ...string) []byte {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report")
	rendered := Render(t, stream, append(flags, "--report="+report)...)
	if bytes.Equal(rendered, stream) {
		t.Fatalf("certwire changed nothing:\n%s", host.ReadFile(t, report))
	}
	return rendered
}

// Configured returns the flag for a configuration with this spec.
func Configured(t *testing.T, spec string) string {
	t.Helper()
	const head = "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\nspec: "
	return "--config=" + host.WriteFile(t, "certwire.yaml", []byte(head+spec+"\n"))
}
