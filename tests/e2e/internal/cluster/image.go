package cluster

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

const (
	imageConfig = `{"os": "linux", "architecture": %q, "config": {"User": "65532", "Entrypoint": [%q]},
		"rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`
	imageManifest = `[{"Config": "config.json", "RepoTags": [%q], "Layers": ["layer.tar"]}]`
)

// LoadImage gives the node an image whose only file, at the entry point, is a static program from PATH.
func (c *Cluster) LoadImage(t testing.TB, name, program, entrypoint string) {
	t.Helper()
	path, lookErr := exec.LookPath(program)
	binary, readErr := os.ReadFile(path)
	if err := errors.Join(lookErr, readErr); err != nil {
		t.Fatal(err)
	}
	layer := archive(t, map[string][]byte{strings.TrimPrefix(entrypoint, "/"): binary})
	load := c.command("ctr", "--namespace=k8s.io", "images", "import", "-")
	load.Stdin = bytes.NewReader(archive(t, map[string][]byte{
		"layer.tar":     layer,
		"config.json":   fmt.Appendf(nil, imageConfig, runtime.GOARCH, entrypoint, sha256.Sum256(layer)),
		"manifest.json": fmt.Appendf(nil, imageManifest, name),
	}))
	if output, err := load.CombinedOutput(); err != nil {
		t.Fatalf("loading %s: %v\n%s", name, err, output)
	}
}

func archive(t testing.TB, files map[string][]byte) []byte {
	t.Helper()
	var content bytes.Buffer
	writer := tar.NewWriter(&content)
	var err error
	for name, data := range files {
		headerErr := writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(data))})
		_, dataErr := writer.Write(data)
		err = errors.Join(err, headerErr, dataErr)
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}
