// Package host runs commands and handles files on the test's own machine. Any error fails the test.
package host

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Output runs a command and returns what it printed.
func Output(t *testing.T, command *exec.Cmd) []byte {
	t.Helper()
	var messages bytes.Buffer
	command.Stderr = &messages
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &messages)
	}
	return stdout
}

// ReadFile returns the content of a file.
func ReadFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// WriteFile makes a file that lasts as long as the test, and returns its path.
func WriteFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// Module returns the folder that holds the source of a module, which the go.mod that governs dir requires.
func Module(t *testing.T, dir, path string) string {
	t.Helper()
	return string(bytes.TrimSpace(Output(t, exec.Command("go", "list", "-C", dir, "-m", "-f", "{{.Dir}}", path))))
}
