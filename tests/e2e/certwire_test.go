package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// render pipes a stream through `certwire render`.
func render(t *testing.T, stream []byte, flags ...string) []byte {
	t.Helper()
	command := exec.Command(os.Getenv("CERTWIRE"), append(append([]string{"render"}, flags...), "-")...)
	command.Stdin = bytes.NewReader(stream)
	return output(t, command)
}

// rewire renders an install that must change, so that one left untouched fails here and says why.
func rewire(t *testing.T, stream []byte, flags ...string) []byte {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report")
	rendered := render(t, stream, append(flags, "--report="+report)...)
	if bytes.Equal(rendered, stream) {
		t.Fatalf("certwire changed nothing:\n%s", readFile(t, report))
	}
	return rendered
}

// configured returns the flag for a configuration with this spec.
func configured(t *testing.T, spec string) string {
	t.Helper()
	const head = "apiVersion: certwire.dev/v1alpha1\nkind: Certwire\nmetadata: {name: certs}\nspec: "
	return "--config=" + writeFile(t, "certwire.yaml", []byte(head+spec+"\n"))
}

func output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var messages bytes.Buffer
	command.Stderr = &messages
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &messages)
	}
	return stdout
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
