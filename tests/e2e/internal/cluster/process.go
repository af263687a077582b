package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// spawn runs a program from PATH until the test ends or stop is called. An earlier exit fails the test.
func (c *Cluster) spawn(t testing.TB, name, program string, args ...string) (stop func()) {
	t.Helper()
	log, err := os.OpenFile(c.path(name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	command := c.command(program, args...)
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	stopping, exited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		err := command.Wait()
		select {
		case <-stopping:
		default:
			t.Errorf("%s exited (%v); see %s", name, err, log.Name())
		}
	}()
	stop = sync.OnceFunc(func() {
		close(stopping)
		_ = command.Process.Kill() // It fails only when the process has gone.
		<-exited
	})
	t.Cleanup(stop)
	return stop
}

// command inherits only PATH and TMPDIR, so that it cannot find the user's own cluster or proxy.
// Fewer garbage collections save processor time, which is what limits the suite.
func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = []string{"HOME=" + c.dir, "KUBECONFIG=" + c.path("kubeconfig"), "PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "GOGC=200"}
	command.SysProcAttr = dieWithParent()
	return command
}

// Shell runs a command line in a folder, as the administrator would type it, and returns all that it printed.
func (c *Cluster) Shell(dir, line string) (string, error) {
	command := c.command("bash", "-o", "pipefail", "-c", line)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return string(output), err
}

// MustShell is for a command line that must succeed.
func (c *Cluster) MustShell(t testing.TB, dir, line string) string {
	t.Helper()
	output, err := c.Shell(dir, line)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *Cluster) write(t testing.TB, name string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
		t.Fatal(err)
	}
	return c.path(name)
}

var portsTaken sync.Map

// freePort looks below the ephemeral range, where no outgoing connection can take the port before its server does.
func freePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 20000 + rand.IntN(10000)
		if _, taken := portsTaken.LoadOrStore(port, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			listener.Close()
			return port
		}
	}
	t.Fatal("found no free port")
	return 0
}
